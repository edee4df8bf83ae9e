/* Thins a mask's bits in tiles, several passes at a time.
 *
 * A pass clears all the pixels whose neighbourhood is in its table. What happens to a pixel in n
 * passes depends only on those within n of it, so a warp loads a tile with that margin and makes a
 * round of passes by itself. A tile is listed for the next round only if it or a neighbour changed
 * in the last two passes, so the work follows the edges that still move. */
#ifndef KERNELS_BINARY_THINNING_H
#define KERNELS_BINARY_THINNING_H

#include <imgfilter/kernel.h>

/* A tile is one word wide. With its margins, each of its rows fills 64 bits. */
enum {
    THINNING_TILE = 32,
    ROUND_PASSES = 16,
    THINNING_WINDOW = THINNING_TILE + 2 * ROUND_PASSES,
};

/* The table has a byte for each 3 x 3 neighbourhood, indexed by its pixels in raster order from the
 * lowest bit. Bit 0 clears the pixel in even passes, and bit 1 in odd ones. */
enum { NEIGHBORHOODS = 512 };

typedef struct thinning_round {
    uint32_t number;      /* from 1; the first does every tile, and has no list */
    int32_t across, down; /* in tiles */
} thinning_round;

#endif
