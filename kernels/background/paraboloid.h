/* The sliding paraboloid is a parabola slid under every row, column and diagonal in turn. Each line
 * is lowered, in place, to the arcs between the points that the parabola touches. */
#ifndef KERNELS_BACKGROUND_PARABOLOID_H
#define KERNELS_BACKGROUND_PARABOLOID_H

#include "surface.h"

enum { ALONG_ROWS, ALONG_COLUMNS, DOWN_RIGHT, DOWN_LEFT };

/* The parabola falls by this much times the square of the steps taken. */
typedef struct curvatures {
    float straight, diagonal;
} curvatures;

IMF_FN int line_count(int width, int height, int direction)
{
    return direction == ALONG_ROWS      ? height
           : direction == ALONG_COLUMNS ? width
                                        : width + height - 1;
}

/* A worker is a warp that slides one line after another. `candidates` has two planes with a row for
 * each worker, SEARCH_CHUNK longer than any line. */
enum { SEARCH_CHUNK = 64, SLIDE_WARPS = 8 };

/* Over the workers. */
#define PARABOLOID_SLIDE                                                                           \
    paraboloid_slide, IMF_BLOCK(32 * SLIDE_WARPS, 1), IMF_TILE(SLIDE_WARPS, 1),                    \
        (imf_dst_f32, surface), (imf_dst_u32, candidates), (int, direction), (curvatures, curves)

/* Over an extent of one item in each plane, which has CORNER_WARPS workers on a GPU. An object in a
 * corner would stay in the background, so this lowers each corner to where the lines that meet
 * there suggest. */
enum { CORNER_WARPS = 4 };
#define PARABOLOID_CORNERS                                                                         \
    paraboloid_corners, IMF_BLOCK(32 * CORNER_WARPS, 1), IMF_TILE(1, 1), (imf_dst_f32, surface),   \
        (imf_dst_u32, candidates), (curvatures, curves)

#endif
