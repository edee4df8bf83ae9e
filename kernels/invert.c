#include "common/map.h"

MAP_KERNEL(invert, (imf_src, src), (imf_dst, dst), (float, low), (float, high))
{
    const uint32_t ends = src.type == IMF_F32 ? 0 : (uint32_t)(low + high);
    if (src.type == IMF_F32)
        MAP(dst, float_sample(high - (imf_float_from_bits(in[0]) - low)), src);
    else
        MAP(dst, ends - in[0], src);
}
