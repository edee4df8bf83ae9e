/* ImageJ's GaussianBlur: along x and then along y, in floats, with every sum in ImageJ's order.
 *
 * A small sigma is one kernel. For a large one ImageJ shrinks each line, blurs the short line and
 * enlarges it again. Those six steps are three kernels here, paired so that what passes between
 * them is always short along one axis:
 *
 *     image -> shrink x, blur x -> narrow -> enlarge x, shrink y -> flat -> blur y, enlarge y */
#ifndef KERNELS_LINEAR_GAUSSIAN_H
#define KERNELS_LINEAR_GAUSSIAN_H

#include <imgfilter/kernel.h>

enum {
    GAUSSIAN_MAX_RADIUS = 36,        /* of the largest sigma that is blurred directly */
    GAUSSIAN_MAX_SHORT_RADIUS = 25,  /* on a short line */
    GAUSSIAN_ALIGNMENT = 16,         /* every launch starts at a multiple of this in x */
    GAUSSIAN_RING_FLOATS = 12 << 10, /* the CPU's scratch */
};

typedef struct gaussian_taps {
    int32_t radius;
    float weight[GAUSSIAN_MAX_RADIUS + 1]; /* by distance */
    float beyond[GAUSSIAN_MAX_RADIUS + 1]; /* all the weight on one side past that distance */
} gaussian_taps;

/* How a line maps to its short line, whose sample j sits at pixel origin + j * factor. */
typedef struct gaussian_scale {
    int32_t factor, origin, samples;
} gaussian_scale;

/* The kernels that store pixels take `unsharp`: the weight of an unsharp mask, or this. */
#define GAUSSIAN_ONLY_BLUR (-1.0f)

/* A row of a GPU block's shared memory is a PITCH of floats, padded to spread it over the banks. */

/* The whole blur of a small sigma. The extent is image columns by bands of `band` rows of `area`.
 * A GPU block needs band + 2 * radius shared rows, with the band rounded up to whole column runs.
 */
enum {
    GAUSSIAN_COLUMN_RUN = 8, /* the rows that a GPU thread blurs at once */
    GAUSSIAN_DIRECT_WIDTH = 32,
    GAUSSIAN_DIRECT_PITCH = GAUSSIAN_DIRECT_WIDTH + 4,
    GAUSSIAN_DIRECT_THREADS = 128,
};
#define GAUSSIAN_DIRECT                                                                            \
    gaussian_direct, IMF_BLOCK(GAUSSIAN_DIRECT_THREADS, 1), IMF_TILE(GAUSSIAN_DIRECT_WIDTH, 1),    \
        (imf_src, src), (imf_dst, dst), (imf_rect, area), (int, band), (gaussian_taps, taps),      \
        (float, unsharp)

/* Shrinks rows and blurs them. The extent is `held`: the samples, by image rows, that `narrow`
 * holds. A GPU block needs a shared row for each of its tile's. */
enum {
    GAUSSIAN_NARROW_WIDTH = 512,
    GAUSSIAN_NARROW_ROWS = 4,
    GAUSSIAN_NARROW_MARGIN = 28, /* more than the short radius, in whole 16 bytes */
    GAUSSIAN_NARROW_PITCH = 580, /* a tile and its margins; 4 past a multiple of the 32 banks */
};
/* A row of `narrow` has this many samples besides one for each whole interval of its pixels: an
 * interval may be cut at either end, enlarging reads three samples more, the row starts at a
 * multiple of the alignment, and the kernels write whole runs of that length. */
enum { GAUSSIAN_NARROW_EXTRA = 2 + 3 + 2 * GAUSSIAN_ALIGNMENT };
#define GAUSSIAN_NARROW                                                                            \
    gaussian_narrow, IMF_BLOCK(32, GAUSSIAN_NARROW_ROWS),                                          \
        IMF_TILE(GAUSSIAN_NARROW_WIDTH, GAUSSIAN_NARROW_ROWS), (imf_src, src),                     \
        (imf_dst_f32, narrow), (imf_rect, held), (gaussian_scale, across),                         \
        (const float *, splines), (gaussian_taps, taps)

/* Enlarges the rows of `narrow` and shrinks the columns into `flat`, which begins at column `left`.
 * The extent is image columns by runs of `run` samples. Rows beyond those `held`, which only a
 * selection leaves, are read from the image. */
enum {
    GAUSSIAN_FLATTEN_WIDTH = 192,
    GAUSSIAN_FLATTEN_THREADS = 64,
    GAUSSIAN_FLAT_PADDING =
        32, /* floats after a row of `flat`, to spread its columns over a cache */
};
#define GAUSSIAN_FLATTEN                                                                           \
    gaussian_flatten, IMF_BLOCK(GAUSSIAN_FLATTEN_THREADS, 1), IMF_TILE(GAUSSIAN_FLATTEN_WIDTH, 1), \
        (imf_src, src), (imf_src_f32, narrow), (imf_rect, held), (imf_dst_f32, flat), (int, left), \
        (int, run), (gaussian_scale, across), (const float *, splines_across),                     \
        (gaussian_scale, down), (const float *, splines_down)

/* Blurs the columns of `flat` and enlarges them. The extent is image columns by intervals, and
 * `area` holds the pixels to store. A GPU block needs its rows and 2 * radius more in shared
 * memory. */
enum {
    GAUSSIAN_RESTORE_WIDTH = 64,
    GAUSSIAN_RESTORE_PITCH = GAUSSIAN_RESTORE_WIDTH + 4,
    GAUSSIAN_RESTORE_ROWS = 64, /* blurred by a block, which has three intervals fewer */
};
#define GAUSSIAN_RESTORE                                                                           \
    gaussian_restore, IMF_BLOCK(32, 8),                                                            \
        IMF_TILE(GAUSSIAN_RESTORE_WIDTH, GAUSSIAN_RESTORE_ROWS - 3), (imf_src, src),               \
        (imf_src_f32, flat), (imf_dst, dst), (imf_rect, area), (gaussian_scale, down),             \
        (const float *, splines), (gaussian_taps, taps), (float, unsharp)

/* Taps outside a line read 0. Instead, an output within the radius of the first sample, or within
 * this distance of the last, starts with that sample times `beyond`. */
IMF_FN int gaussian_reach_of_last(int radius, int length)
{
    return length > 2 * radius + 1 ? radius : radius - 1;
}

IMF_FN float unsharp_mask(float sample, float blurred, float weight)
{
    return (sample - weight * blurred) / (1 - weight);
}

/* Shrinking. A line is cut into groups of `factor` pixels, and sample j is made of groups j, j + 1
 * and j + 2. The splines begin with four floats for each pixel of a group: its weights in those
 * three roles, and a zero. */

/* A group's sums start at -0, which unlike 0 changes nothing that it is added to, not even -0. */
#define GAUSSIAN_EMPTY_SUM (-0.0f)

IMF_FN int gaussian_group_start(gaussian_scale scale, int group)
{
    return scale.origin - 3 * scale.factor / 2 + group * scale.factor;
}

/* Enlarging. Interval j is the `factor` pixels that end at sample j, and is made of samples j - 2
 * to j + 1. The splines go on with a padded row of weights for each of the four. */

IMF_FN int gaussian_interval_of(gaussian_scale scale, int pixel)
{
    return (pixel - scale.origin + scale.factor - 1) / scale.factor;
}

IMF_FN int gaussian_interval_start(gaussian_scale scale, int interval)
{
    return scale.origin + (interval - 1) * scale.factor + 1;
}

enum { GAUSSIAN_SPLINE_PADDING = 7 }; /* the CPU reads eight weights at a time */

/* Returns where a row of enlarging weights begins in the splines. */
IMF_FN int gaussian_enlarging_row(gaussian_scale scale, int row)
{
    return 4 * scale.factor + row * (scale.factor + GAUSSIAN_SPLINE_PADDING);
}

IMF_FN int gaussian_spline_floats(gaussian_scale scale)
{
    return gaussian_enlarging_row(scale, 4);
}

IMF_FN void gaussian_enlarging_weights(float weights[4], gaussian_scale scale, const float *splines,
                                       int phase)
{
    IMF_UNROLL
    for (int i = 0; i < 4; i++)
        weights[i] = splines[gaussian_enlarging_row(scale, i) + phase];
}

IMF_FN float gaussian_enlarged(const float weights[4], float a, float b, float c, float d)
{
    return a * weights[0] + b * weights[1] + c * weights[2] + d * weights[3];
}

#endif
