/* Joins the samples under a disc, by sum or by extreme, in time proportional to its radius.
 *
 * The disc is taken column by column from its sides inward. Columns only grow that way, so one
 * row of joined columns is kept, extended a pixel up and down at a time, and read at each offset.
 * fold_cpu.h and fold_gpu.h do it. */
#ifndef KERNELS_RANK_FOLD_H
#define KERNELS_RANK_FOLD_H

#include "disc.h"

/* A GPU block needs FOLD_COLUMN_BYTES for each column that its tile's windows reach. */
enum { FOLD_THREADS = 128, FOLD_TILE_WIDTH = 512, FOLD_COLUMN_BYTES = 16 };

IMF_FN int fold_shared_bytes(disc window)
{
    return (FOLD_TILE_WIDTH + 2 * window.reach) * FOLD_COLUMN_BYTES;
}

#endif
