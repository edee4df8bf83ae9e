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

/* Returns X, Y or Z, for `axis` 0, 1 or 2, relative to the D65 white. */
IMF_FN double tristimulus(const double *linear, const uint32_t in[3], int axis)
{
    const double r = linear[in[0]], g = linear[in[1]], b = linear[in[2]];
    return axis == 0   ? (0.4124 * r + 0.3576 * g + 0.1805 * b) * (1 / 95.0429)
           : axis == 1 ? (0.2126 * r + 0.7152 * g + 0.0722 * b) * (1 / 100.0)
                       : (0.0193 * r + 0.1192 * g + 0.9505 * b) * (1 / 108.89);
}

IMF_FN bool is_past_knee(double t)
{
    return t > 0.008856;
}

/* CIE's f, given the cube root of `t`. */
IMF_FN double lab_curve(double t, double root)
{
    const double line = 7.787 * t + 16.0 / 116;
    return is_past_knee(t) ? root : line;
}

IMF_FN double lab_channel(const double curves[3], int channel)
{
    return channel == 0   ? 116 * curves[1] - 16
           : channel == 1 ? 500 * (curves[0] - curves[1])
                          : 200 * (curves[1] - curves[2]);
}

IMF_FN void exact_lab(const double *linear, const uint32_t in[3], uint32_t out[3])
{
    double curves[3];
    IMF_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double t = tristimulus(linear, in, axis);
        curves[axis] = lab_curve(t, cube_root(t));
    }
    IMF_UNROLL
    for (int channel = 0; channel < 3; channel++)
        out[channel] = imf_float_bits((float)lab_channel(curves, channel));
}

#if IMF_GPU

#include "rough_gpu.h"

/* Within 1e-15 of cube_root, in a quarter of the operations on doubles. If r is t^(-1/3) times
 * (1 - e)^(1/3), the root is t r r (1 - e)^(-2/3), and e is about a millionth. */
IMF_FN double quick_cube_root(double t)
{
    const double r = rough_exp2(rough_log2((float)t) * (-1.0f / 3));
    const double rough = t * (r * r), e = fma(-rough, r, 1.0);
    return fma(rough * e, fma(e, 5.0 / 9, 2.0 / 3), rough);
}

/* Were it inline, every thread would hold its registers. */
static __device__ __noinline__ uint3 seldom_exact_lab(const double *linear, uint3 rgb)
{
    const uint32_t in[] = {rgb.x, rgb.y, rgb.z};
    uint32_t out[3];
    exact_lab(linear, in, out);
    return {out[0], out[1], out[2]};
}

/* Quick roots do for all but a channel that might round to either of two floats. */
IMF_FN void lab_of(const double *linear, const uint32_t in[3], uint32_t out[3])
{
    double curves[3];
    bool has_root = false, is_sure = true;
    IMF_UNROLL
    for (int axis = 0; axis < 3; axis++) {
        const double t = tristimulus(linear, in, axis);
        curves[axis] = lab_curve(t, quick_cube_root(t));
        has_root |= is_past_knee(t);
    }
    const double error = 2e-12;
    IMF_UNROLL
    for (int channel = 0; channel < 3; channel++) {
        const double v = lab_channel(curves, channel), reach = has_root ? error : 0;
        out[channel] = imf_float_bits((float)(v - reach));
        is_sure &= out[channel] == imf_float_bits((float)(v + reach));
    }
    if (is_sure)
        return;
    const uint3 exact = seldom_exact_lab(linear, {in[0], in[1], in[2]});
    out[0] = exact.x;
    out[1] = exact.y;
    out[2] = exact.z;
}

#else

IMF_FN void lab_of(const double *linear, const uint32_t in[3], uint32_t out[3])
{
    exact_lab(linear, in, out);
}

#endif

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
