/* The kernels of convert that change a sample's type. */
#include "common/map.h"

MAP_KERNEL(to_bytes, (imf_src, src), (imf_dst_u8, dst), (scaling, line))
{
    MAP_TO(IMF_U8, dst, scaled(sample_double(src.type, in[0]), line), src);
}

/* Only floats are scaled. */
MAP_KERNEL(to_words, (imf_src, src), (imf_dst_u16, dst), (scaling, line))
{
    MAP_TO(IMF_U16, dst, src.type == IMF_F32 ? scaled(sample_double(src.type, in[0]), line) : in[0],
           src);
}

MAP_KERNEL(to_floats, (imf_src, src), (imf_dst_f32, dst), (float, zero))
{
    if (src.type != IMF_F32)
        MAP_TO(IMF_F32, dst, imf_float_bits(sample_value(src.type, in[0]) - zero), src);
}
