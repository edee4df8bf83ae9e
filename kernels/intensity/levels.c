/* What threshold and enhance-contrast do to pixels, once they have their limits. */
#include "common/map.h"
#include "common/stretch.h"

/* Compares in the sample's own width, so that a vector does many at once. */
IMF_FN bool is_within(imf_type type, uint32_t offset, int span)
{
    return type == IMF_U8 ? (uint8_t)offset <= (uint8_t)span : (uint16_t)offset <= (uint16_t)span;
}

IMF_FN bool is_between(uint32_t float_bits, float lower, float upper)
{
    return imf_float_from_bits(float_bits) >= lower && imf_float_from_bits(float_bits) <= upper;
}

/* For an integer image, the limits are whole numbers, within its type unless they cross. */
IMF_FN void mask_tile(imf_tile tile, imf_src src, imf_dst_u8 dst, float lower, float upper)
{
    if (src.type == IMF_F32) {
        MAP_TO(IMF_U8, dst, is_between(in[0], lower, upper) ? 255 : 0, src);
    } else {
        const int least = (int)lower, span = (int)(upper - lower);
        const uint8_t foreground = lower <= upper ? 255 : 0;
        MAP_TO(IMF_U8, dst, is_within(src.type, in[0] - least, span) ? foreground : 0, src);
    }
}

MAP_KERNEL(mask_between, (imf_src, src), (imf_dst_u8, dst), (float, lower), (float, upper))
{
    mask_tile(tile, src, dst, lower, upper);
}

/* `limits` has the lower and the upper limit of each plane in turn. */
MAP_KERNEL(mask_planes_between, (imf_src, src), (imf_dst_u8, dst), (const float *, limits))
{
    mask_tile(tile, src, dst, limits[2 * tile.z], limits[2 * tile.z + 1]);
}

/* Floats outside their plane's pair of `limits` become NaN, and the others stay as they are. */
MAP_KERNEL(keep_planes_between, (imf_src, src), (imf_dst, dst), (const float *, limits))
{
    const float lower = limits[2 * tile.z], upper = limits[2 * tile.z + 1];
    if (src.type == IMF_F32)
        MAP(dst, is_between(in[0], lower, upper) ? in[0] : imf_float_bits(IMF_NAN), src);
}

IMF_FN float normalized(float v, double low, double factor)
{
    const double above = v - low;
    return imf_minf((float)((above < 0 ? 0 : above) * factor), 1);
}

/* The next two have a low and a high limit for each plane. If they are NaN it stays as it is. */
MAP_KERNEL(normalize_floats, (imf_src, src), (imf_dst, dst), (const double *, limits))
{
    const double low = limits[2 * tile.z], factor = 1 / (limits[2 * tile.z + 1] - low);
    if (src.type == IMF_F32 && low != low)
        MAP(dst, in[0], src);
    else if (src.type == IMF_F32)
        MAP(dst, float_sample(normalized(imf_float_from_bits(in[0]), low, factor)), src);
}

IMF_KERNEL(stretch_tables, (imf_dst, tables), (const double *, limits), (int, levels))
{
    const double low = limits[2 * z], high = limits[2 * z + 1];
    const uint32_t level = stretched(tables.type, x, low, high, levels);
    imf_put_raw(tables, x, 0, z, low != low ? (uint32_t)x : level);
}
