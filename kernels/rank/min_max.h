/* The least or the greatest sample under a disc, NaN left out. */
#ifndef KERNELS_RANK_MIN_MAX_H
#define KERNELS_RANK_MIN_MAX_H

#include "fold.h"

#define DISC_MIN_MAX                                                                               \
    disc_min_max, IMF_BLOCK(FOLD_THREADS, 1), IMF_TILE(FOLD_TILE_WIDTH, 8), (imf_src, src),        \
        (imf_dst, dst), (disc, window), (int, greatest)

/* Which of -0 and 0 wins depends on the order of comparison, so both become 0. */
IMF_FN float without_negative_zero(float v)
{
    return v + 0.0f;
}

#endif
