/* Erosion and dilation on 32 pixels at a time, and the test that tells holes from background. */
#include "common/bits.h"
#include "common/runs.h"

/* For 32 pixels at once: whether at least `count` of eight neighbours are set. The counters are
 * held a binary digit to a word, and start so that they overflow on reaching `count`. */
IMF_FN uint32_t at_least(const uint32_t neighbors[8], int count)
{
    uint32_t digits[3], reached = 0;
    IMF_UNROLL
    for (int digit = 0; digit < 3; digit++)
        digits[digit] = 0u - ((8 - count) >> digit & 1);
    IMF_UNROLL
    for (int i = 0; i < 8; i++) {
        uint32_t carry = neighbors[i];
        IMF_UNROLL
        for (int digit = 0; digit < 3; digit++) {
            digits[digit] ^= carry;
            carry &= ~digits[digit];
        }
        reached |= carry;
    }
    return reached;
}

/* Over words, in each plane: one dilation, or with `flip` all ones one erosion, which dilates the
 * background. Only pixels within `area` change. */
IMF_KERNEL(dilate_bits, (imf_src_u32, from), (imf_dst_u32, to), (int, count), (uint32_t, flip),
           (imf_rect, area), (int, height))
{
    const int row = top_of_plane(z, height) + y;
    const uint32_t neighbors[8] = {
        flip ^ left_neighbors(from, x, row - 1),  flip ^ BITS_WORD(from, x, row - 1),
        flip ^ right_neighbors(from, x, row - 1), flip ^ left_neighbors(from, x, row),
        flip ^ right_neighbors(from, x, row),     flip ^ left_neighbors(from, x, row + 1),
        flip ^ BITS_WORD(from, x, row + 1),       flip ^ right_neighbors(from, x, row + 1),
    };
    const uint32_t gained = at_least(neighbors, count) & bits_within(area, x, y);
    BITS_WORD(to, x, row) = flip ^ ((flip ^ BITS_WORD(from, x, row)) | gained);
}

/* Over runs of background: clears the entries of the parts that reach the image's border. */
IMF_KERNEL(rule_out_holes, (const pixel_run *, runs), (uint32_t *, is_hole), (int, width),
           (int, height))
{
    const pixel_run run = runs[x];
    const int row = run.y - top_of_plane(plane_of_row(run.y, height), height);
    if (run.x0 == 0 || run.x1 == width || row == 0 || row == height - 1)
        imf_atomic_min(&is_hole[run.object], 0);
}

/* Over words, in each plane: within `area`, leaves only the pixels in which `changed` differs from
 * `original`. */
IMF_KERNEL(keep_changed_bits, (imf_src_u32, original), (imf_dst_u32, changed), (imf_rect, area),
           (int, height))
{
    const int row = top_of_plane(z, height) + y;
    BITS_WORD(changed, x, row) ^= BITS_WORD(original, x, row) & bits_within(area, x, y);
}
