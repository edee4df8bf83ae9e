#ifndef PLUGINS_GEOMETRY_FILTERS_H
#define PLUGINS_GEOMETRY_FILTERS_H

#include "alpha.h"

extern const imf_filter resize_filter, crop_filter, flip_filter, rotate_filter, scale_filter,
    rotate_by_filter, translate_filter, bin_filter, canvas_size_filter, montage_filter;

enum { MAX_SIDE = 1000000000 };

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

/* ImageJ takes an origin of (0, 0) for none, and never moves it. */
static inline bool has_origin(const imf_image *image)
{
    return image->origin_x != 0 || image->origin_y != 0;
}

static inline void move_origin(imf_image *image, double x, double y)
{
    if (has_origin(image)) {
        image->origin_x += x;
        image->origin_y += y;
    }
}

/* Makes each pixel stand for `x` by `y` of the old ones. Lengths, positions and the printed size
 * all stay what they were. */
static inline void scale_pixel_size(imf_image *image, double x, double y)
{
    if (image->unit) {
        image->pixel_width *= x;
        image->pixel_height *= y;
    }
    image->origin_x /= x;
    image->origin_y /= y;
    image->x_dpi /= x;
    image->y_dpi /= y;
}

#endif
