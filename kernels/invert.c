#include "common/extremes.h"
#include "common/map.h"

MAP_KERNEL(invert, (imf_src, src), (imf_dst, dst), (float, low), (float, high))
{
    const uint32_t ends = src.type == IMF_F32 ? 0 : (uint32_t)(low + high);
    if (src.type == IMF_F32)
        MAP(dst, float_sample(high - (imf_float_from_bits(in[0]) - low)), src);
    else
        MAP(dst, ends - in[0], src);
}

/* For 16 bits. `keys` has the two of each plane, and a slice's colours share their extremes. */
MAP_KERNEL(invert_within_extremes, (imf_src, src), (imf_dst, dst), (const uint32_t *, keys),
           (int, colors))
{
    const uint32_t *of_plane = keys + (int64_t)2 * (tile.z - tile.z % colors);
    float low = IMF_INFINITY, high = 0;
    for (int color = 0; color < colors; color++, of_plane += 2) {
        low = imf_minf(low, extremes_low(of_plane));
        high = imf_maxf(high, extremes_high(of_plane));
    }
    const uint32_t ends = (uint32_t)(low + high);
    if (src.type == IMF_U16)
        MAP(dst, ends - in[0], src);
}
