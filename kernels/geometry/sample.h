/* Resizing by reading the source at one position for each target pixel, in ImageJ's doubles. */
#ifndef KERNELS_GEOMETRY_SAMPLE_H
#define KERNELS_GEOMETRY_SAMPLE_H

#include "resize.h"

/* Where a target column, or a target row, reads. */
typedef struct sample_point {
    int32_t pixel;     /* at or before the position */
    int32_t has_cubic; /* bicubic falls back to bilinear near the border */
    double fraction;   /* of the way to the next pixel */
    double cubic[4];   /* the weights of pixel - 1 to pixel + 2 */
} sample_point;

/* The CPU works in strips of this many columns, which is wide enough for it to prefetch their rows
 * and narrow enough for the rows to stay in L2. */
enum { SAMPLE_STRIP = 2048 };

/* The CPU's scratch, for a strip of target columns. */
typedef struct sample_strip {
    /* Their sample_points, a field at a time so that vectors can load them. */
    int32_t first_pixels[SAMPLE_STRIP];
    double weights[4][SAMPLE_STRIP]; /* if bilinear, only the fractions */
    double rows[4][SAMPLE_STRIP];    /* source row y, interpolated along x, is at y % 4 */
} sample_strip;

/* `columns` and `rows` are the sample_points of `dst`. */
#define SAMPLE                                                                                     \
    sample, IMF_BLOCK(128, 1), IMF_TILE(128, 16), (imf_src, src), (imf_dst, dst),                  \
        (const void *, columns), (const void *, rows), (int, interpolation)

/* ImageJ's mapping, which is not the usual one between pixel centres. */
IMF_FN double sample_position(resize_axis axis, int target, int interpolation)
{
    const double scale = (double)axis.target / axis.count;
    double centre = axis.target / 2.0;
    if (interpolation != INTERPOLATE_NONE && axis.target != axis.length)
        centre += scale / 4;
    return (target - centre) / scale + (axis.start + axis.count / 2.0);
}

/* ImageJ's mapping for an image of one row or one column, which aligns the ends. */
IMF_FN double line_position(resize_axis axis, int target)
{
    return axis.target > 1 ? target * ((double)(axis.length - 1) / (axis.target - 1)) : 0;
}

IMF_FN double sample_at_pixel(imf_src src, int x, int y, int z)
{
    return src.type == IMF_F32 ? (double)imf_get(src, x, y, z)
                               : (double)(int)imf_get_raw(src, x, y, z);
}

/* A NaN does not spread past the halfway point. */
IMF_FN double lerp(imf_type type, double a, double b, double t)
{
    const double nearer = t < 0.5 ? a : b, farther = t < 0.5 ? b : a;
    return type == IMF_F32 && farther != farther ? nearer : a + t * (b - a);
}

IMF_FN double cubic(const double weights[4], double a, double b, double c, double d)
{
    return 0 + a * weights[0] + b * weights[1] + c * weights[2] + d * weights[3];
}

/* Unlike imf_put, this rounds integers straight from the double. */
IMF_FN void put_sampled(imf_dst dst, int x, int y, int z, double value)
{
    if (dst.type == IMF_F32)
        imf_put(dst, x, y, z, (float)value);
    else
        imf_put_raw(dst, x, y, z, imf_clamp((int)(value + 0.5), 0, (int)imf_white(dst.type)));
}

#endif
