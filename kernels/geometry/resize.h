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

/* The Catmull-Rom spline, at distances up to 1 and from 1 to 2. Both give exactly 0 at 1. */
IMF_FN double near_cubic_weight(double t)
{
    return t * t * (t * 1.5 - 2.5) + 1;
}

IMF_FN double far_cubic_weight(double t)
{
    return -0.5 * t * t * t + 2.5 * t * t - 4 * t + 2;
}

IMF_FN double catmull_rom(double distance)
{
    const double t = distance < 0 ? -distance : distance;
    return t < 1 ? near_cubic_weight(t) : t < 2 ? far_cubic_weight(t) : 0;
}

/* Gives the weights of four pixels, for a position `fraction` of the way from the second to the
 * third. */
IMF_FN void cubic_weights(double weights[4], double fraction)
{
    weights[0] = far_cubic_weight(1 + fraction);
    weights[1] = near_cubic_weight(fraction);
    weights[2] = near_cubic_weight(1 - fraction);
    weights[3] = far_cubic_weight(2 - fraction);
}

#endif
