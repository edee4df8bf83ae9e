#include "box.h"

/* Each thread of a block runs this, and makes one pixel of the tile. */
IMF_TUNED_KERNEL(BOX)
{
    __shared__ float sums[TILE_HEIGHT][TILE_WIDTH + 2 * MAX_RADIUS];
    const int x = tile.x0 + threadIdx.x, y = tile.y0 + threadIdx.y;
    for (int i = threadIdx.x; i < TILE_WIDTH + 2 * radius; i += TILE_WIDTH)
        sums[threadIdx.y][i] = column_sum(src, tile.x0 + i - radius, y, tile.z, radius);
    __syncthreads();

    if (x < tile.x1 && y < tile.y1)
        imf_put(dst, x, y, tile.z, mean_of_columns(&sums[threadIdx.y][threadIdx.x], radius));
}
