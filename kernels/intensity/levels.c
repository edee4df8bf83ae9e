/* What threshold and enhance-contrast do to pixels, once they have their limits. */
#include "../point/map.h"

/* For an integer image, the limits are whole numbers from -1 to 65,536. */
MAP_KERNEL(mask_between, (imf_src, src), (imf_dst_u8, dst), (float, lower), (float, upper))
{
    if (src.type == IMF_F32) {
        MAP_TO(IMF_U8, dst,
               imf_float_from_bits(in[0]) >= lower && imf_float_from_bits(in[0]) <= upper ? 255 : 0,
               src);
    } else {
        const int least = (int)lower, most = (int)upper;
        MAP_TO(IMF_U8, dst, (int)in[0] >= least && (int)in[0] <= most ? 255 : 0, src);
    }
}

IMF_FN float normalized(float v, double low, double factor)
{
    const double above = v - low;
    return imf_minf((float)((above < 0 ? 0 : above) * factor), 1);
}

MAP_KERNEL(normalize_floats, (imf_src, src), (imf_dst, dst), (double, low), (double, factor))
{
    if (src.type == IMF_F32)
        MAP(dst, float_sample(normalized(imf_float_from_bits(in[0]), low, factor)), src);
}
