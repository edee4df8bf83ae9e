/* Launches the kernels that take extremes and moments under a disc. Each fills `area` of dst. */
#ifndef PLUGINS_RANK_DISCS_H
#define PLUGINS_RANK_DISCS_H

#include "rank/disc.h"

#include <imgfilter/plugin.h>

/* A parameter's initializer, for a struct with a `radius`. */
#define DISC_RADIUS(params, most)                                                                  \
    IMF_FLOAT(params, radius),                                                                     \
        .unit = "px", .min = 0, .max = (most), .initial = 2,                                       \
        .help = "Radius of the round window; below 1 it is a pixel and its four neighbours"

disc disc_of_radius(double radius);

imf_status filter_by_extreme(const imf_job *job, imf_buffer src, imf_buffer dst, imf_rect area,
                             disc window, int greatest);

/* Takes the mean of each window, or its variance. */
imf_status filter_by_moment(const imf_job *job, imf_buffer src, imf_buffer dst, imf_rect area,
                            disc window, int variance);

/* Takes both in one pass, over the whole of a float image. */
imf_status find_float_moments(const imf_job *job, imf_buffer src, imf_buffer means,
                              imf_buffer variances, disc window);

/* Nanoseconds for each sample, on one core. */
double extreme_work(disc window, imf_type type);
double mean_work(disc window, imf_type type);

/* For a filter whose values are unlike its input's: calls `filter`, which fills the selection of
 * dst, and gives a 16-bit or float result the display range that ImageJ does. */
imf_status filter_and_fit_range(const imf_job *job, imf_run_fn *filter);

#endif
