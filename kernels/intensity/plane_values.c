/* A histogram with a bin for each value, for each of many small planes. */
#include "common/warp.h"

/* Over one item for each plane. Row z of `counts` starts at 0, and its first bin is the value
 * `least`. No sample may lie outside its bins. Only those in `area` count, and if `masked` only
 * where `mask` is not 0. */
IMF_TUNED_KERNEL(count_plane_values, IMF_BLOCK(512, 1), IMF_TILE(1, 1), (imf_src, src),
                 (imf_rect, area), (imf_src_u8, mask), (int, masked), (imf_dst_u32, counts),
                 (int, least))
{
    if (src.type == IMF_F32)
        return;
    uint32_t *of_plane = IMF_ROW(counts, tile.z, 0);
    for (int y = area.y + WARP_INDEX; y < area.y + area.height; y += BLOCK_WARPS)
        for (int x = area.x + LANE; x < area.x + area.width; x += WARP_SIZE)
            if (!masked || IMF_AT(mask, x, y, 0))
                shared_add(&of_plane[imf_get_raw(src, x, y, tile.z) - least], 1);
}
