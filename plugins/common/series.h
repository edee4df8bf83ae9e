/* The slices of a stack that lie one behind another: its depth, or its frames if it has no depth,
 * or its channels if it has neither. */
#ifndef PLUGINS_COMMON_SERIES_H
#define PLUGINS_COMMON_SERIES_H

#include <imgfilter/plugin.h>

static inline int32_t series_length(const imf_image *image)
{
    if (image->depth > 1)
        return image->depth;
    return image->frames > 1 ? image->frames : image->channels;
}

/* Cuts each series into groups of `size`, and returns the group that becomes output slice `index`.
 * Slices left over at the end of a series are in no group. */
static inline imf_slices series_group(const imf_image *in, int32_t size, int32_t index)
{
    const int32_t length = series_length(in), groups = length / size;
    const int32_t step = in->depth > 1 || in->frames > 1 ? in->channels : 1;
    const int32_t series = index / step / groups, group = index / step % groups;
    return (imf_slices){index % step + step * (series * length + group * size), step, size};
}

/* Describes an output that has a slice for each group. Where several remain, they are further
 * apart. */
static inline void plan_series_groups(imf_image *out, int32_t size)
{
    if (out->depth > 1) {
        out->depth /= size;
        if (out->depth > 1 && (out->unit || out->pixel_depth > 0)) {
            out->pixel_depth = imf_pixel_depth(out) * size;
            out->origin_z /= size;
        }
    } else if (out->frames > 1) {
        out->frames /= size;
        if (out->frames > 1)
            out->frame_interval *= size;
    } else {
        out->channels /= size;
    }
}

#endif
