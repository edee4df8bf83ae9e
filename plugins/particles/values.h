/* Measures an image's values on each of a list of objects. */
#ifndef PLUGINS_PARTICLES_VALUES_H
#define PLUGINS_PARTICLES_VALUES_H

#include "../common/objects.h"
#include "../common/statistics.h"
#include "particles/ranks.h"

/* One slice of the image that is measured. */
typedef struct measured_image {
    const imf_image *image;
    imf_buffer samples; /* gray; of a colour image, what `convert` would make */
    imf_buffer values;  /* the samples; or floats, if the intensity is calibrated */
    int zero;           /* the element of `values` that stands for 0 */
    imf_buffer weights; /* with STAGE_MOMENTS: `values`, but colour is not rounded */
} measured_image;

/* `planes` is a slice of `image`. A gray image may instead give one slice for each plane of a tall
 * mask. `stages` has the STAGE_ bits of columns.h. */
measured_image prepare_image(const imf_job *job, const imf_image *image, imf_buffer planes,
                             uint32_t stages);

/* Each array is in host memory, with an element for each object from `first` on. */
typedef struct object_values {
    measured_image source;
    int32_t first;
    const intensity_sums *of_samples, *of_values; /* the same, unless the image is calibrated */
    const rank_values *ranks;                     /* with STAGE_RANKS */
    imf_buffer sample_records, value_records, rank_records; /* those three on the job's device */
} object_values;

/* Measures the values on every object. There must be at least one object, but an object may have no
 * runs. */
imf_status measure_values(const imf_job *job, const object_runs *objects, measured_image source,
                          uint32_t stages, object_values *found);

/* Returns whether a histogram of the samples tells all that measure_values would. */
bool can_count_values(const imf_image *image);

/* Does what measure_values does, ranks included and several times sooner, for one object: the
 * pixels of the job's selection whose samples lie from `lowest` to `highest`. */
imf_status count_selected_values(const imf_job *job, measured_image source, int lowest, int highest,
                                 object_values *found);

/* Does what measure_values does, without ranks, for a range of the objects. The arrays begin at its
 * first. */
imf_status sum_values(const imf_job *job, const object_runs *objects, object_range range,
                      measured_image source, object_values *found);
void release_values(const imf_job *job, const object_values *values);

/* What is known of the values on one object, in the image's own units. */
typedef struct value_summary {
    sample_sums sums;
    double raw_mean; /* as RawIntDen takes it */
    double non_zero, median, mode;
} value_summary;

value_summary values_of(const object_values *values, int32_t object);

/* Returns the summary of an object in a mask, which is 255 throughout. */
static inline value_summary values_of_mask(double pixels)
{
    const double white = 255;
    const sample_sums sums = {pixels, pixels * white, pixels * white * white, white, white};
    return (value_summary){sums, white, pixels, white, white};
}

#endif
