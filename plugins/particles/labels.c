#include "labels.h"

#include "../common/integers.h"
#include "../common/prefix_sums.h"

#include "common/samples.h"

/* A picture has many values, and its noise leaves many pixels *lone*: unlike all their neighbours.
 * Real labels fail one of these tests. A classifier's are few, spots are sparse, and objects of one
 * pixel each have a label of their own. */
enum { MOST_CLASSES = 32, PIXELS_PER_LONE_ONE = 10, LONE_PIXELS_PER_LABEL = 2 };

double label_of(const imf_image *image, uint32_t raw)
{
    return sample_double(image->type, raw) - zero_sample(image);
}

static bool has_fractions(const imf_image *image, const uint32_t *raw_labels, int32_t count)
{
    for (int32_t i = 0; image->type == IMF_F32 && i < count; i++)
        if (label_of(image, raw_labels[i]) != floor(label_of(image, raw_labels[i])))
            return true;
    return false;
}

static bool is_noisy(const imf_job *job, imf_buffer plane, imf_rect area, const object_runs *found)
{
    const double most_lone = fmax((double)area.width * area.height / PIXELS_PER_LONE_ONE,
                                  (double)found->object_count * LONE_PIXELS_PER_LABEL);
    /* Each lone pixel is a run, so ordinary labels need no counting. */
    if (found->object_count <= MOST_CLASSES || found->run_count <= most_lone)
        return false;

    int32_t lone = 0;
    const imf_buffer of_rows = imf_alloc_array(job, IMF_U32, plane.height);
    imf_launch(job, "count_lone_pixels", over_items(plane.height), plane, zero_sample(job->in),
               of_rows);
    prefix_sums(job, of_rows, &lone);
    return lone > most_lone;
}

imf_status check_is_no_picture(const imf_job *job, imf_buffer plane, imf_rect area,
                               const object_runs *found, const uint32_t *raw_labels,
                               const char *cure)
{
    const bool is_fractional = has_fractions(job->in, raw_labels, found->object_count);
    if (!is_fractional && !is_noisy(job, plane, area, found))
        return job_status(job);
    return imf_fail(job, IMF_ERR_USAGE,
                    "the image looks like a picture, not labels: its %d values are %s; find its "
                    "objects with '%s', or name a label image with labels=, which may be this one",
                    found->object_count,
                    is_fractional ? "not all whole numbers" : "scattered pixel by pixel", cure);
}
