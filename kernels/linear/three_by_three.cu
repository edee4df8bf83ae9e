/* A thread does a few rows of one column, and loads them all before it needs the first. */
#include "three_by_three.h"

IMF_FN void stencil_column(imf_tile tile, imf_src src, imf_dst dst, int stencil)
{
    const int x = tile.x0 + threadIdx.x;
    if (x >= tile.x1)
        return;
    triple rows[STENCIL_THREAD_ROWS + 2];
    IMF_UNROLL
    for (int i = 0; i < STENCIL_THREAD_ROWS + 2; i++)
        rows[i] = load_triple(src, imf_max(x - 1, 0), x, imf_min(x + 1, src.width - 1),
                              imf_clamp(tile.y0 + i - 1, 0, src.height - 1), tile.z);
    IMF_UNROLL
    for (int i = 0; i < STENCIL_THREAD_ROWS; i++) {
        const int y = tile.y0 + i;
        const bool at_border = x == 0 || x == src.width - 1 || y == 0 || y == src.height - 1;
        if (y < tile.y1)
            put_stencil(dst, x, y, tile.z, at_border, stencil, rows[i], rows[i + 1], rows[i + 2]);
    }
}

IMF_TUNED_KERNEL(THREE_BY_THREE)
{
    WITH_CONSTANT_STENCIL(stencil_column);
}
