/* What the two ways of resizing, sampling and averaging, have in common. */
#ifndef KERNELS_GEOMETRY_RESIZE_H
#define KERNELS_GEOMETRY_RESIZE_H

#include <imgfilter/kernel.h>

enum { INTERPOLATE_NONE, INTERPOLATE_BILINEAR, INTERPOLATE_BICUBIC };

/* Pixels `start` to start + count - 1 of a line of `length` become `target` pixels. */
typedef struct resize_axis {
    int32_t start, count, length, target;
} resize_axis;

IMF_FN bool shrinks(resize_axis axis)
{
    return axis.target < axis.count;
}

IMF_FN double catmull_rom(double distance)
{
    const double t = distance < 0 ? -distance : distance;
    if (t < 1)
        return t * t * (t * 1.5 - 2.5) + 1;
    return t < 2 ? -0.5 * t * t * t + 2.5 * t * t - 4 * t + 2 : 0;
}

#endif
