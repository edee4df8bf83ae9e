/* The kernels of bleach-correction. `shift` takes the background off, as `math op=subtract` does,
 * and `zero` is the sample that stands for 0. */
#include "common/map.h"
#include "common/warp.h"

IMF_FN int above_background(imf_type type, uint32_t raw, int shift)
{
    return imf_clamp((int)raw + shift, 0, greatest_sample(type));
}

/* Adds up the selected samples of each plane, and counts them: `totals` has the two for each.
 * Integers give the same sum in any order. */
IMF_TUNED_KERNEL(sum_selected, IMF_BLOCK(256, 1), IMF_TILE(256, 16), (imf_src, src),
                 (imf_src_u8, mask), (int, masked), (int, shift), (uint64_t *, totals))
{
    if (src.type == IMF_F32)
        return;
    uint64_t sum = 0, count = 0;
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int x = tile.x0 + THREAD_INDEX; x < tile.x1; x += BLOCK_SIZE) {
            const int is_selected = !masked || IMF_AT(mask, x, y, 0);
            sum += is_selected * above_background(src.type, imf_get_raw(src, x, y, tile.z), shift);
            count += is_selected;
        }
    }
    /* A GPU warp has 512 samples of a tile, so its sums fit 32 bits. */
    sum += warp_sum_before((uint32_t)sum);
    count += warp_sum_before((uint32_t)count);
    if (LANE == WARP_SIZE - 1) {
        imf_atomic_add64(totals + 2 * tile.z, sum);
        imf_atomic_add64(totals + 2 * tile.z + 1, count);
    }
}

IMF_FN uint32_t corrected(imf_type type, uint32_t raw, int shift, int zero, double ratio)
{
    const double value = floor((above_background(type, raw, shift) - zero) * ratio + 0.5);
    return imf_clamp(imf_trunc(value + zero), 0, greatest_sample(type));
}

MAP_KERNEL(correct_bleaching, (imf_src, src), (imf_dst, dst), (int, shift), (int, zero),
           (double, ratio))
{
    if (src.type != IMF_F32)
        MAP(dst, corrected(src.type, in[0], shift, zero, ratio), src);
}
