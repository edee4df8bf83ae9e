/* Each kernel makes one channel of another colour space from 8-bit RGB. */
#include "common/hsb.h"
#include "common/map.h"

IMF_FN imf_src byte_plane(imf_src_u8 rgb, int color)
{
    const imf_src planes = PLANES_AS(IMF_U8, rgb);
    return color_plane(planes, color);
}

#define MAP_COLORS(type, value)                                                                    \
    MAP_TO(type, dst, value, byte_plane(rgb, 0), byte_plane(rgb, 1), byte_plane(rgb, 2))
#define FLOAT_COLORS                                                                               \
    sample_value(IMF_U8, in[0]), sample_value(IMF_U8, in[1]), sample_value(IMF_U8, in[2])

MAP_KERNEL(hsb_channel, (imf_src_u8, rgb), (imf_dst_u8, dst), (int, channel))
{
    if (channel == 0)
        MAP_COLORS(IMF_U8, hue_byte(FLOAT_COLORS));
    else if (channel == 1)
        MAP_COLORS(IMF_U8, saturation_byte(FLOAT_COLORS));
    else
        MAP_COLORS(IMF_U8, brightness_byte(in[0], in[1], in[2]));
}

/* Newton's method for t^(-1/3), which needs no division. A third of the exponent is within 4% of
 * it, and each step squares the error. */
IMF_FN double cube_root(double t)
{
    double r = imf_float_from_bits(0x54a2fa8c - imf_float_bits((float)t) / 3);
    IMF_UNROLL
    for (int step = 0; step < 4; step++)
        r += r * (1 - t * r * r * r) * (1.0 / 3);
    return t * r * r;
}

/* Returns CIE's f of X, Y or Z, for `axis` 0, 1 or 2, relative to the D65 white. */
IMF_FN double lab_curve(const double *linear, const uint32_t in[3], int axis)
{
    const double r = linear[in[0]], g = linear[in[1]], b = linear[in[2]];
    const double t = axis == 0   ? (0.4124 * r + 0.3576 * g + 0.1805 * b) * (1 / 95.0429)
                     : axis == 1 ? (0.2126 * r + 0.7152 * g + 0.0722 * b) * (1 / 100.0)
                                 : (0.0193 * r + 0.1192 * g + 0.9505 * b) * (1 / 108.89);
    const double root = cube_root(t), line = 7.787 * t + 16.0 / 116;
    return t > 0.008856 ? root : line;
}

/* `linear` has the light of each sample, from 0 to 100. */
MAP_KERNEL(lab_channel, (imf_src_u8, rgb), (imf_dst_f32, dst), (const double *, linear),
           (int, channel))
{
#define CURVE(axis) lab_curve(linear, in, axis)
    if (channel == 0)
        MAP_COLORS(IMF_F32, imf_float_bits((float)(116 * CURVE(1) - 16)));
    else if (channel == 1)
        MAP_COLORS(IMF_F32, imf_float_bits((float)(500 * (CURVE(0) - CURVE(1)))));
    else
        MAP_COLORS(IMF_F32, imf_float_bits((float)(200 * (CURVE(1) - CURVE(2)))));
}

IMF_FN uint32_t transmitted(const double *factors, const uint32_t in[3])
{
    const double light = factors[in[0]] * factors[256 + in[1]] * factors[512 + in[2]];
    return (uint32_t)(int)((light < 1 ? light : 1) * 255 + 0.5);
}

/* `factors` has 256 entries for each colour. Their product is the share of light that the stain
 * lets through. */
MAP_KERNEL(stain_channel, (imf_src_u8, rgb), (imf_dst_u8, dst), (const double *, factors))
{
    MAP_COLORS(IMF_U8, transmitted(factors, in));
}
