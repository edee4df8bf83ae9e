/* Histograms and sums of part of an image, computed on the job's device. */
#ifndef PLUGINS_COMMON_STATISTICS_H
#define PLUGINS_COMMON_STATISTICS_H

#include "common/histogram.h"
#include "common/sum_rows.h"

#include <imgfilter/plugin.h>

typedef struct region {
    imf_buffer planes; /* a whole buffer, not a crop of one */
    imf_rect bounds;
    imf_buffer mask; /* no data for a rectangle */
} region;

region whole_region(imf_buffer planes);

/* The job's selection of its src. */
region selected_region(const imf_job *job);

/* A gray region as it is, and of a colour one the mean of its colours, in the same type. The
 * functions below take what this gives. */
region gray_region(const imf_job *job, region colors);

/* Adds the region's samples to `counts`, an IMF_U64 array on the device. */
imf_status add_to_bins(const imf_job *job, region gray, binning bins, imf_buffer counts);

/* The count in each bin, in the job's memory; NULL on failure. */
uint64_t *count_bins(const imf_job *job, region gray, binning bins);

/* The same with a bin for each value of an integer type. */
uint64_t *count_values(const imf_job *job, region gray);

/* Of the finite samples less `zero`. On failure there are none. */
sample_sums sum_samples(const imf_job *job, region gray, int zero);

/* The same for only the integer samples from `lowest` to `highest`, which the type must hold. */
sample_sums sum_integers(const imf_job *job, region gray, int zero, int lowest, int highest);

#endif
