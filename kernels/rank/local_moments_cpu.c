#include "common/map.h"
#include "local_moments.h"
#include "sums_cpu.h"

IMF_FN void mask_segment(imf_src src, imf_dst_u8 dst, disc window, row_segment segment,
                         local_rule rule)
{
    double sums[FOLD_SEGMENT], squares[FOLD_SEGMENT];
    sum_segment(sums, src, window, segment, false);
    const uint8_t *in = segment_start(src, segment, 0);
    uint8_t *restrict out = &IMF_AT(dst, segment.x, segment.y, segment.z);
    if (rule.method == LOCAL_MEAN) {
        for (int i = 0; i < segment.count; i++)
            out[i] = mask_value(rule, is_above_moments(in[i], sums[i], 0, window, rule));
        return;
    }
    sum_segment(squares, src, window, segment, true);
    for (int i = 0; i < segment.count; i++)
        out[i] = mask_value(rule, is_above_moments(in[i], sums[i], squares[i], window, rule));
}

IMF_TUNED_KERNEL(MASK_BY_FOLDED_MOMENTS)
{
    const imf_src bytes = PLANES_AS(IMF_U8, src);
    for (int x = tile.x0, count; x < tile.x1; x += count) {
        count = imf_min(FOLD_SEGMENT, tile.x1 - x);
        for (int y = tile.y0; y < tile.y1; y++)
            mask_segment(bytes, dst, window, (row_segment){x, y, tile.z, count}, rule);
    }
}

IMF_GPU_ONLY_KERNEL(PAD_FOR_SLIDING);
IMF_GPU_ONLY_KERNEL(START_STRIPS);
IMF_GPU_ONLY_KERNEL(MASK_BY_SLID_MOMENTS);
