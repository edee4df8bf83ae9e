/* The kernels of bleach-correction. `shift` takes the background off, as `math op=subtract` does,
 * and `zero` is the sample that stands for 0. */
#include "common/map.h"
#include "common/warp.h"

IMF_FN int above_background(imf_type type, uint32_t raw, int shift)
{
    return imf_clamp((int)raw + shift, 0, greatest_sample(type));
}

/* Adds the selected samples of `rows` rows from `top` to the sum and the count. */
IMF_FN void add_rows(uint64_t *sum, uint64_t *count, imf_tile tile, imf_src src, imf_src_u8 mask,
                     bool masked, int shift, int top, int rows)
{
    for (int x = tile.x0 + THREAD_INDEX; x < tile.x1; x += BLOCK_SIZE) {
        uint32_t column_sum = 0, column_count = 0;
        for (int row = 0; row < rows; row++) {
            const int y = top + row;
            const int is_selected = !masked || IMF_AT(mask, x, y, 0);
            column_sum +=
                is_selected * above_background(src.type, imf_get_raw(src, x, y, tile.z), shift);
            column_count += is_selected;
        }
        *sum += column_sum;
        *count += column_count;
    }
}

/* Additions to one address wait for each other, so a GPU's block makes only one to each. Its tile
 * has 16,384 samples, whose sum fits 32 bits. */
IMF_FN void add_to_totals(uint64_t totals[2], uint64_t sum, uint64_t count)
{
#if IMF_GPU
    __shared__ uint32_t of_block[2];
    if (THREAD_INDEX < 2)
        of_block[THREAD_INDEX] = 0;
    block_sync();
    const uint32_t of_warp[] = {warp_sum((uint32_t)sum), warp_sum((uint32_t)count)};
    if (LANE < 2)
        shared_add(&of_block[LANE], LANE ? of_warp[1] : of_warp[0]);
    block_sync();
    if (THREAD_INDEX < 2)
        imf_atomic_add64(&totals[THREAD_INDEX], of_block[THREAD_INDEX]);
#else
    imf_atomic_add64(&totals[0], sum);
    imf_atomic_add64(&totals[1], count);
#endif
}

/* Adds up the selected samples of each plane, and counts them: `totals` has the two for each.
 * Integers give the same sum in any order. */
IMF_TUNED_KERNEL(sum_selected, IMF_BLOCK(256, 1), IMF_TILE(256, 64), (imf_src, src),
                 (imf_src_u8, mask), (int, masked), (int, shift), (uint64_t *, totals))
{
    enum { ROWS = IMF_GPU ? 16 : 1 }; /* whose loads are in flight at once */
    if (src.type == IMF_F32)
        return;
    uint64_t sum = 0, count = 0;
    int y = tile.y0;
    for (; !masked && tile.y1 - y >= ROWS; y += ROWS)
        add_rows(&sum, &count, tile, src, mask, false, shift, y, ROWS);
    for (; y < tile.y1; y++)
        add_rows(&sum, &count, tile, src, mask, masked, shift, y, 1);
    add_to_totals(totals + 2 * tile.z, sum, count);
}

IMF_FN uint32_t corrected(imf_type type, uint32_t raw, int shift, int zero, double ratio)
{
    const double value = floor((above_background(type, raw, shift) - zero) * ratio + 0.5);
    /* A GPU's conversion stops at the ends of an int by itself. */
    const int sample = IMF_GPU ? (int)(value + zero) : imf_trunc(value + zero);
    return imf_clamp(sample, 0, greatest_sample(type));
}

MAP_KERNEL(correct_bleaching, (imf_src, src), (imf_dst, dst), (int, shift), (int, zero),
           (double, ratio))
{
    if (src.type != IMF_F32)
        MAP(dst, corrected(src.type, in[0], shift, zero, ratio), src);
}
