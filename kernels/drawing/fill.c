#include "common/map.h"

MAP_KERNEL(mark_non_zero, (imf_src, src), (imf_dst_u8, marks), (float, zero))
{
    MAP_TO(IMF_U8, marks, sample_value(src.type, in[0]) != zero, src);
}

/* Paints where the mask is not zero; or with `outside`, where it is. */
MAP_KERNEL(paint_masked, (imf_src, src), (imf_src_u8, mask), (imf_dst, dst), (float, sample),
           (int, outside))
{
    const imf_src marks = PLANES_AS(IMF_U8, mask);
    const uint32_t raw = dst.type == IMF_F32 ? imf_float_bits(sample) : (uint32_t)sample;
    if (outside)
        MAP(dst, in[1] ? in[0] : raw, src, marks);
    else
        MAP(dst, in[1] ? raw : in[0], src, marks);
}
