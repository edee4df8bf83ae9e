/* A histogram with a bin for each value, for each of many small planes. */
#include "common/warp.h"

/* Over one item for each plane. Row z of `counts` starts at 0, and its first bin is the value
 * `least`. No sample may lie outside its bins. */
IMF_TUNED_KERNEL(count_plane_values, IMF_BLOCK(512, 1), IMF_TILE(1, 1), (imf_src, src),
                 (imf_dst_u32, counts), (int, least))
{
    if (src.type == IMF_F32)
        return;
    uint32_t *of_plane = IMF_ROW(counts, tile.z, 0);
    for (int y = WARP_INDEX; y < src.height; y += BLOCK_WARPS)
        for (int x = LANE; x < src.width; x += WARP_SIZE)
            shared_add(&of_plane[imf_get_raw(src, x, y, tile.z) - least], 1);
}
