/* The values that ImageJ's ContrastEnhancer shows as black and white. */
#ifndef PLUGINS_COMMON_CONTRAST_LIMITS_H
#define PLUGINS_COMMON_CONTRAST_LIMITS_H

#include "histograms.h"

typedef struct contrast_limits {
    bool found; /* not in a flat region, nor after a failure */
    double low, high;
} contrast_limits;

/* Returns the limits that leave out `saturated` percent of a gray or colour region, half at each
 * end. */
contrast_limits find_contrast_limits(const imf_job *job, region pixels, double saturated);

/* Does what find_contrast_limits does, given the histogram. */
contrast_limits contrast_limits_of(const sample_histogram *h, double saturated);

/* How many of `total` samples may lie beyond each limit. */
static inline uint64_t saturated_at_each_end(uint64_t total, double saturated)
{
    return (uint64_t)((double)total * saturated / 200);
}

/* Returns the limits that two bins stand for. The histogram needs no counts. */
contrast_limits limits_at_bins(const sample_histogram *h, int low, int high);

#endif
