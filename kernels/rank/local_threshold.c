/* The methods of local-threshold that compare a pixel with what the rank filters have found. */
#include "local_threshold.h"

#include "common/extremes.h"
#include "common/map.h"

/* For median, `low` and `high` are both the median. */
IMF_FN bool is_above_ranks(int v, int low, int high, local_rule rule)
{
    const int middle = (low + high) / 2;
    if (rule.method == LOCAL_BERNSEN)
        return high - low < rule.contrast ? middle >= 128 : v >= middle;
    if (rule.method == LOCAL_CONTRAST)
        return (high - v <= v - low) & (v != 0);
    return v > middle - rule.offset;
}

MAP_KERNEL(mask_by_ranks, (imf_src, src), (imf_src, low), (imf_src, high), (imf_dst, dst),
           (local_rule, rule))
{
    if (src.type == IMF_U8)
        MAP(dst, mask_value(rule, is_above_ranks((int)in[0], (int)in[1], (int)in[2], rule)), src,
            low, high);
}

/* A table for each plane, from the keys of its extremes. A flat plane is not stretched. */
IMF_KERNEL(normalizing_tables, (const uint32_t *, keys), (imf_dst_f32, tables))
{
    const uint32_t *own = keys + 2 * (int64_t)z;
    const double low = extremes_low(own), high = extremes_high(own);
    const int stretched =
        low < high ? imf_clamp(imf_trunc((x - low) / (high - low) * 255), 0, 255) : x;
    IMF_AT(tables, x, y, z) = (float)stretched * (float)(1.0 / 255);
}

MAP_KERNEL(look_up_by_plane, (imf_src_u8, bytes), (imf_dst_f32, dst), (imf_src_f32, tables))
{
    const imf_src src = PLANES_AS(IMF_U8, bytes);
    const float *table = IMF_ROW(tables, 0, tile.z);
    MAP_TO(IMF_F32, dst, imf_float_bits(table[in[0]]), src);
}

IMF_KERNEL(mask_by_phansalkar, (imf_src_f32, values), (imf_src_f32, means),
           (imf_src_f32, variances), (imf_dst_u8, dst), (local_rule, rule))
{
    const double mean = IMF_AT(means, x, y, z), deviation = sqrtf(IMF_AT(variances, x, y, z));
    const double level = mean * (1 + 2 * imf_exp(-10 * mean) + rule.k * (deviation / rule.r - 1));
    IMF_AT(dst, x, y, z) = mask_value(rule, IMF_AT(values, x, y, z) > level);
}
