/* Row by row. The first and last column are done apart, so that the loop over the others
 * vectorises. */
#include "three_by_three.h"

IMF_FN void stencil_pixel(imf_src src, imf_dst dst, int left, int x, int right, int y, int z,
                          int stencil)
{
    const bool at_border = left == x || right == x || y == 0 || y == src.height - 1;
    put_stencil(dst, x, y, z, at_border, stencil,
                load_triple(src, left, x, right, imf_max(y - 1, 0), z),
                load_triple(src, left, x, right, y, z),
                load_triple(src, left, x, right, imf_min(y + 1, src.height - 1), z));
}

IMF_FN void stencil_rows(imf_tile tile, imf_src src, imf_dst dst, int stencil)
{
    const int last = src.width - 1, begin = imf_max(tile.x0, 1), end = imf_min(tile.x1, last);
    for (int y = tile.y0; y < tile.y1; y++) {
        if (tile.x0 == 0)
            stencil_pixel(src, dst, 0, 0, imf_min(1, last), y, tile.z, stencil);
        IMF_INDEPENDENT
        for (int x = begin; x < end; x++)
            stencil_pixel(src, dst, x - 1, x, x + 1, y, tile.z, stencil);
        if (tile.x1 == src.width)
            stencil_pixel(src, dst, imf_max(last - 1, 0), last, last, y, tile.z, stencil);
    }
}

IMF_TUNED_KERNEL(THREE_BY_THREE)
{
    WITH_CONSTANT_STENCIL(stencil_rows);
}
