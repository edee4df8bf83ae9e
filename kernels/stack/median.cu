#include "median.h"

IMF_TUNED_KERNEL(MEDIAN_OF_SLICES)
{
    const int x = tile.x0 + threadIdx.x, y = tile.y0 + threadIdx.y;
    if (x < tile.x1 && y < tile.y1)
        put_medians({slices, x, y, tile.z, dst.depth, slices.depth / dst.depth}, dst, 1, zero);
}
