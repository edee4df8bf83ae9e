/* The kernels of convert that widen a sample, or make it 16 bits. */
#include "common/map.h"

/* Floats are scaled along `line`, and 8-bit samples keep their values. */
MAP_KERNEL(to_16_bits, (imf_src, src), (imf_dst_u16, dst), (scaling, line))
{
    MAP_TO(IMF_U16, dst, src.type == IMF_F32 ? scaled(sample_double(src.type, in[0]), line) : in[0],
           src);
}

MAP_KERNEL(to_floats, (imf_src, src), (imf_dst_f32, dst), (float, zero))
{
    if (src.type != IMF_F32)
        MAP_TO(IMF_F32, dst, imf_float_bits(sample_value(src.type, in[0]) - zero), src);
}
