#include "median.h"

IMF_TUNED_KERNEL(MEDIAN_OF_SLICES)
{
    const int x = tile.x0 + threadIdx.x, y = tile.y0 + threadIdx.y;
    const int first = first_plane_for(groups, tile.z);
    if (x < tile.x1 && y < tile.y1)
        put_medians({slices, x, y, tile.z, first, groups.colors, groups.size}, dst, 1, zero);
}
