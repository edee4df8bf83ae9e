/* Adds gray channels up into 8-bit RGB, as ImageJ's CompositeImage shows them. */
#ifndef PLUGINS_COLOR_COMPOSITE_H
#define PLUGINS_COLOR_COMPOSITE_H

#include <imgfilter/plugin.h>

/* Returns the display range, in samples, that ImageJ holds for these two values. */
imf_range range_of_values(const imf_image *image, double low, double high);

/* Returns the display range that a channel has as one of several. ImageJ rounds that of gray8 when
 * it makes a composite. The plan needs IMF_RANGE_FETCH. */
imf_range range_in_composite(const imf_job *job, const imf_image *image, int32_t channel);

/* Plans RGB from gray, with one channel. */
void plan_composite(imf_plan *plan, int channels);

/* The sum so far, which is in job->dst. It starts zeroed. */
typedef struct composite {
    bool is_written[3];
} composite;

void composite_add(const imf_job *job, composite *sum, imf_buffer channel, const imf_lut *lut,
                   imf_range range);
imf_status composite_finish(const imf_job *job, const composite *sum);

#endif
