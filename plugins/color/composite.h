/* Adds gray channels up into 8-bit RGB, as ImageJ's CompositeImage shows them. */
#ifndef PLUGINS_COLOR_COMPOSITE_H
#define PLUGINS_COLOR_COMPOSITE_H

#include "color/add_channels.h"

#include <imgfilter/plugin.h>

/* Returns the display range, in samples, that ImageJ holds for these two values. */
imf_range range_of_values(const imf_image *image, double low, double high);

/* Returns the opening range that a channel has as one of several. ImageJ rounds that of gray8 when
 * it makes a composite. The plan needs IMF_RANGE_OPENING. */
imf_range range_in_composite(const imf_job *job, const imf_image *image, int32_t channel);

/* Plans RGB from gray, with one channel. */
void plan_composite(imf_plan *plan, int channels);

/* The channels of a call's slices. It starts zeroed. */
typedef struct composite {
    channel_looks looks;
    imf_buffer channels[MAX_CHANNELS];
    bool needs_tables;
    uint32_t tables[MAX_CHANNELS][COLOR_TABLE_SIZE];
} composite;

/* `planes` has one for each of the call's slices, or one for them all. */
void composite_add(composite *c, imf_buffer planes, const imf_lut *lut, imf_range range);

/* Writes the sum of the channels' colours to job->dst. */
imf_status composite_draw(const imf_job *job, const composite *c);

#endif
