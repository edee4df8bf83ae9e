#include <imgfilter/kernel.h>

IMF_KERNEL(add_place, (imf_src, src), (imf_dst, dst))
{
    const int64_t size = imf_type_size(src.type);
    const int64_t place = (z * src.stride + y * src.pitch) / size + x;
    imf_put(dst, x, y, z, imf_get(src, x, y, z) + (float)(place % 10) + 0.25f);
}

IMF_KERNEL(look_up, (imf_src, src), (imf_src, table), (imf_dst, dst), (const int16_t *, narrow),
           (const int64_t *, wide))
{
    const float found = imf_get_clamped(table, (int)imf_get(src, x, y, z), 0, 0);
    imf_put(dst, x, y, z, found + (float)(*narrow * *wide));
}

IMF_KERNEL(churn, (imf_src, src), (imf_dst, dst), (int, rounds))
{
    uint32_t v = imf_get_raw(src, x, y, z);
    for (int i = 0; i < rounds; i++)
        v = (v ^ v >> 15) * 0x2c1b3c6du + 1;
    imf_put_raw(dst, x, y, z, v);
}
