/* A tile passes through shared memory, so that both images are accessed along their rows. */
#include "turn.h"

enum { STEPS_ACROSS = TURN_TILE / TURN_COLUMNS, STEPS = STEPS_ACROSS * TURN_TILE / TURN_ROWS };

/* The block covers the tile in STEPS steps. `whole` is a constant, so its tests fold away. */
IMF_FN void turn_tile(imf_tile tile, imf_src src, imf_dst dst, int clockwise,
                      uint32_t (*columns)[TURN_TILE + 1], bool whole)
{
    IMF_UNROLL
    for (int i = 0; i < STEPS; i++) {
        const int x = threadIdx.y + i / STEPS_ACROSS * TURN_ROWS,
                  y = threadIdx.x + i % STEPS_ACROSS * TURN_COLUMNS;
        if (whole || (x < tile.x1 - tile.x0 && y < tile.y1 - tile.y0))
            columns[x][y] = imf_get_raw(src, turn_source_column(src, tile.y0 + y, clockwise),
                                        turn_source_row(src, tile.x0 + x, clockwise), tile.z);
    }
    __syncthreads();
    IMF_UNROLL
    for (int i = 0; i < STEPS; i++) {
        const int x = threadIdx.x + i % STEPS_ACROSS * TURN_COLUMNS,
                  y = threadIdx.y + i / STEPS_ACROSS * TURN_ROWS;
        if (whole || (x < tile.x1 - tile.x0 && y < tile.y1 - tile.y0))
            imf_put_raw(dst, tile.x0 + x, tile.y0 + y, tile.z, columns[x][y]);
    }
}

IMF_TUNED_KERNEL(TURN)
{
    __shared__ uint32_t columns[TURN_TILE][TURN_TILE + 1];
    if (tile.x1 - tile.x0 == TURN_TILE && tile.y1 - tile.y0 == TURN_TILE)
        turn_tile(tile, src, dst, clockwise, columns, true);
    else
        turn_tile(tile, src, dst, clockwise, columns, false);
}
