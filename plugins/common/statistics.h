/* Histograms and sums of part of an image, computed on the job's device. */
#ifndef PLUGINS_COMMON_STATISTICS_H
#define PLUGINS_COMMON_STATISTICS_H

#include "common/histogram.h"
#include "common/sum_rows.h"

#include <imgfilter/plugin.h>

/* The pixels of `planes` that lie within `bounds` and, if there is a mask, where it is not 0. */
typedef struct region {
    imf_buffer planes; /* a whole buffer, not a crop of one */
    imf_rect bounds;
    imf_buffer mask; /* no data for a rectangle */
} region;

region whole_region(imf_buffer planes);

/* The job's selection of its src. */
region selected_region(const imf_job *job);

/* Returns a gray region as it is. Of a colour region it returns the mean of the colours, in the
 * same type. The functions below take gray regions. */
region gray_region(const imf_job *job, region colors);

/* The job's selection of a gray plane for each slice of its src. */
region selected_gray(const imf_job *job);

/* Adds the region's samples to `counts`, an IMF_U64 array on the device. */
imf_status add_to_bins(const imf_job *job, region gray, binning bins, imf_buffer counts);

/* Returns the count in each bin, in the job's memory; NULL on failure. */
uint64_t *count_bins(const imf_job *job, region gray, binning bins);

/* Does what count_bins does, with a bin for each value of an integer type. */
uint64_t *count_values(const imf_job *job, region gray);

/* Sums the finite samples, with `zero` taken from each. After a failure the count is 0. */
sample_sums sum_samples(const imf_job *job, region gray, int zero);

/* Does what sum_samples does for each plane by itself, in the job's memory; NULL on failure. The
 * mask may have a plane for each. */
const sample_sums *sum_planes(const imf_job *job, region gray, int zero);

/* Does what sum_samples does for only the integer samples from `lowest` to `highest`, which the
 * type must hold. */
sample_sums sum_integers(const imf_job *job, region gray, int zero, int lowest, int highest);

#endif
