/* From 8-bit RGB to the three channels of another colour space. */
#include "common/hsb.h"
#include "map_colors.h"

IMF_FN void hsb_of(const uint32_t in[3], uint32_t out[3])
{
    const float red = sample_value(IMF_U8, in[0]), green = sample_value(IMF_U8, in[1]);
    const float blue = sample_value(IMF_U8, in[2]);
    out[0] = hue_byte(red, green, blue);
    out[1] = saturation_byte(red, green, blue);
    out[2] = brightness_byte(red, green, blue);
}

MAP_KERNEL(to_hsb, (imf_src_u8, rgb), (imf_dst_u8, dst))
{
    MAP_COLORS(IMF_U8, dst, rgb, hsb_of(in, out));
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

IMF_FN void lab_of(const double *linear, const uint32_t in[3], uint32_t out[3])
{
    const double fx = lab_curve(linear, in, 0), fy = lab_curve(linear, in, 1);
    out[0] = imf_float_bits((float)(116 * fy - 16));
    out[1] = imf_float_bits((float)(500 * (fx - fy)));
    out[2] = imf_float_bits((float)(200 * (fy - lab_curve(linear, in, 2))));
}

/* Over the 256 samples of sRGB: the light of each, from 0 to 100. */
IMF_KERNEL(linear_light, (double *, linear))
{
    const double c = x / 255.0;
    linear[x] = 100 * (c <= 0.04045 ? c / 12.92 : imf_pow((c + 0.055) / 1.055, 2.4));
}

MAP_KERNEL(to_lab, (imf_src_u8, rgb), (imf_dst_f32, dst), (const double *, linear))
{
    MAP_COLORS(IMF_F32, dst, rgb, lab_of(linear, in, out));
}
