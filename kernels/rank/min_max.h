/* The least or the greatest sample under a disc, NaN left out. */
#ifndef KERNELS_RANK_MIN_MAX_H
#define KERNELS_RANK_MIN_MAX_H

#include "disc.h"

/* A GPU block needs MIN_MAX_COLUMN_BYTES for each column that its tile's windows reach. */
enum { MIN_MAX_TILE_WIDTH = 512, MIN_MAX_COLUMN_BYTES = 16 };
#define DISC_MIN_MAX                                                                               \
    disc_min_max, IMF_BLOCK(128, 1), IMF_TILE(MIN_MAX_TILE_WIDTH, 8), (imf_src, src),              \
        (imf_dst, dst), (disc, window), (int, greatest)

/* Which of -0 and 0 wins depends on the order of comparison, so both become 0. */
IMF_FN float without_negative_zero(float v)
{
    return v + 0.0f;
}

#endif
