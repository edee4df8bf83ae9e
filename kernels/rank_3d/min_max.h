/* Minima and maxima. ImageJ starts with the window's first sample in raster order, and takes each
 * later one that is strictly beyond it. So the result is NaN only if that first sample is, and of
 * 0 and -0 the earlier stays. */
#ifndef KERNELS_RANK_3D_MIN_MAX_H
#define KERNELS_RANK_3D_MIN_MAX_H

#include "ball.h"

/* A GPU thread makes two rows of dst, one above the other. The rows that they read are listed
 * widest first. Those of one half-width begin with pairs, of a row for the upper window and one for
 * the lower, and go on with those that are as wide in both. These are the ends of the two parts. */
typedef struct row_widths {
    uint16_t pairs_end[MAX_BALL_RADIUS + 1], end[MAX_BALL_RADIUS + 1];
} row_widths;

/* A listed row, and the bytes in src from the upper window's centre to it. */
typedef struct placed_row {
    int64_t bytes;
    int32_t dy, dz;
} placed_row;

/* A GPU thread holds 16 bytes of a row, and a warp a span of the row with a margin at each end. */
enum { MIN_MAX_LANES = 32, MIN_MAX_LANE_BYTES = 16, MIN_MAX_ROWS = 8 };

IMF_FN int margin_lanes(ball window, imf_type type)
{
    return (window.reach_x * imf_type_size(type) + MIN_MAX_LANE_BYTES - 1) / MIN_MAX_LANE_BYTES;
}

/* Returns the columns that a span writes. */
IMF_FN int span_columns(ball window, imf_type type)
{
    return (MIN_MAX_LANES - 2 * margin_lanes(window, type)) * MIN_MAX_LANE_BYTES /
           imf_type_size(type);
}

/* The extent is spans, by pairs of rows and planes of dst. `by_width` is the list of rows. */
#define MIN_MAX_3D                                                                                 \
    min_max_3d, IMF_BLOCK(MIN_MAX_LANES, MIN_MAX_ROWS), IMF_TILE(1, MIN_MAX_ROWS), (imf_src, src), \
        (imf_dst, dst), (const ball_row *, rows), (const placed_row *, by_width),                  \
        (row_widths, widths), (ball, window), (int, is_min)

#endif
