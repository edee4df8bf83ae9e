#include "transpose.h"

#include "common/warp.h"

/* A square passes through shared memory, so that both sides are accessed along their rows. */
IMF_FN void transpose_square(imf_src src, imf_dst dst, int left, int top, int z)
{
    BLOCK_SHARED uint32_t square[TRANSPOSE_SIDE][TRANSPOSE_SIDE + 1];
    const int width = imf_min(TRANSPOSE_SIDE, dst.width - left);
    const int height = imf_min(TRANSPOSE_SIDE, dst.height - top);
    for (int x = WARP_INDEX; x < width; x += BLOCK_WARPS)
        for (int y = LANE; y < height; y += WARP_SIZE)
            square[x][y] = imf_get_raw(src, top + y, left + x, z);
    block_sync();
    for (int y = WARP_INDEX; y < height; y += BLOCK_WARPS)
        for (int x = LANE; x < width; x += WARP_SIZE)
            imf_put_raw(dst, left + x, top + y, z, square[x][y]);
}

IMF_TUNED_KERNEL(transpose, IMF_BLOCK(512, 1), IMF_TILE(1, 1), (imf_src, src), (imf_dst, dst))
{
    for (int y = tile.y0; y < tile.y1; y++)
        for (int x = tile.x0; x < tile.x1; x++)
            transpose_square(src, dst, x * TRANSPOSE_SIDE, y * TRANSPOSE_SIDE, tile.z);
}
