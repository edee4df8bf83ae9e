/* A histogram with a bin for each value, for each of many small planes. */
#include "common/warp.h"

/* A GPU counts up to this many bins in shared memory, where its atomics are quicker. */
enum { SHARED_BINS = 8192 };

IMF_FN void count_area(imf_src src, int z, imf_rect area, imf_src_u8 mask, uint32_t *counts,
                       int least)
{
    for (int y = area.y + WARP_INDEX; y < area.y + area.height; y += BLOCK_WARPS)
        for (int x = area.x + LANE; x < area.x + area.width; x += WARP_SIZE)
            if (!mask.data || IMF_AT(mask, x, y, 0))
                shared_add(&counts[imf_get_raw(src, x, y, z) - least], 1);
}

/* Over one item for each plane. Row z of `counts` starts at 0, and its first bin is the value
 * `least`. No sample may lie outside its bins. Only those in `area` count, and if `masked` only
 * where `mask` is not 0. */
IMF_TUNED_KERNEL(count_plane_values, IMF_BLOCK(1024, 1), IMF_TILE(1, 1), (imf_src, src),
                 (imf_rect, area), (imf_src_u8, mask), (int, masked), (imf_dst_u32, counts),
                 (int, least))
{
    if (src.type == IMF_F32)
        return;
    if (!masked)
        mask.data = 0;
    uint32_t *of_plane = IMF_ROW(counts, tile.z, 0);
    if (!IMF_GPU || counts.width > SHARED_BINS) {
        count_area(src, tile.z, area, mask, of_plane, least);
        return;
    }
    BLOCK_SHARED uint32_t of_block[SHARED_BINS];
    FOR_BLOCK (bin, counts.width)
        of_block[bin] = 0;
    block_sync();
    count_area(src, tile.z, area, mask, of_block, least);
    block_sync();
    FOR_BLOCK (bin, counts.width)
        of_plane[bin] = of_block[bin];
}
