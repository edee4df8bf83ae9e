/* The filters that move pixels or change their number, and what their setup() functions share. */
#ifndef PLUGINS_GEOMETRY_FILTERS_H
#define PLUGINS_GEOMETRY_FILTERS_H

#include "../common/calibration.h"
#include "alpha.h"

extern const imf_filter resize_filter, crop_filter, flip_filter, rotate_filter, scale_filter,
    rotate_by_filter, translate_filter, bin_filter, canvas_size_filter, montage_filter;

enum { MAX_SIDE = 1000000000 };

/* Within the imf_param for a width or a height. */
#define OPTIONAL_SIDE .flags = IMF_OPTIONAL, .unit = "px", .min = 1, .max = MAX_SIDE

/* Within the imf_param that chooses an INTERPOLATE_ value. */
#define INTERPOLATION                                                                              \
    .choices = "none|bilinear|bicubic", .help = "How values between pixels are found"

/* Gives the output a size that was computed, or refuses it. */
static inline imf_status plan_size(const imf_job *job, imf_plan *plan, double width, double height)
{
    if (width < 1 || height < 1 || width > MAX_SIDE || height > MAX_SIDE)
        return imf_fail(job, IMF_ERR_USAGE,
                        "the result would be %.0f x %.0f; a side must be 1 at least and %d at most",
                        width, height, MAX_SIDE);
    plan->out->width = (int32_t)width;
    plan->out->height = (int32_t)height;
    return IMF_OK;
}

#endif
