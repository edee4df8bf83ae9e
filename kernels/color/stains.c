/* The kernels of color-deconvolution. */
#include "stains.h"

#include "map_colors.h"

IMF_KERNEL(stain_factors, (double *, factors), (stain_weights, weights))
{
    const double density = -imf_log((x % 256 + 1) / 255.0);
    factors[x] = imf_exp(-weights.of[x / 768][x / 256 % 3] * density);
}

IMF_FN uint32_t transmitted(const double *factors, int stain, const uint32_t in[3])
{
    factors += 768 * stain;
    const double light = factors[in[0]] * factors[256 + in[1]] * factors[512 + in[2]];
    return (uint32_t)(int)((light < 1 ? light : 1) * 255 + 0.5);
}

#if IMF_GPU

#include "rough_gpu.h"

/* Were it inline, every pixel would step through its instructions. */
static __device__ __noinline__ uint32_t seldom_transmitted(const double *factors, int stain,
                                                           uint32_t red, uint32_t green,
                                                           uint32_t blue)
{
    const uint32_t in[] = {red, green, blue};
    return transmitted(factors, stain, in);
}

/* Nine reads of the table take a GPU longer than moving the pixel does. So it estimates each level,
 * and reads the table only for one that might round either way. */
IMF_FN void stains_of(const double *factors, stain_estimate estimate, const uint32_t in[3],
                      uint32_t out[3])
{
    const float shift = 0x1p23f; /* adding it leaves the nearest whole number in the low bits */
    float logs[3];
    IMF_UNROLL
    for (int color = 0; color < 3; color++)
        logs[color] = rough_log2(fmaf(sample_value(IMF_U8, in[color]), 1.0f / 255, 1.0f / 255));
    IMF_UNROLL
    for (int stain = 0; stain < 3; stain++) {
        const float *w = estimate.weights[stain];
        const float power = fmaf(w[0], logs[0], fmaf(w[1], logs[1], w[2] * logs[2]));
        const float light = __saturatef(rough_exp2(power)), rounded = fmaf(light, 255, shift);
        out[stain] = imf_float_bits(rounded) & 255;
        if (fabsf(fmaf(light, 255, shift - rounded)) > 0.5f - estimate.error[stain])
            out[stain] = seldom_transmitted(factors, stain, in[0], in[1], in[2]);
    }
}

#else

IMF_FN void stains_of(const double *factors, stain_estimate estimate, const uint32_t in[3],
                      uint32_t out[3])
{
    (void)estimate;
    IMF_UNROLL
    for (int stain = 0; stain < 3; stain++)
        out[stain] = transmitted(factors, stain, in);
}

#endif

MAP_KERNEL(to_stains, (imf_src_u8, rgb), (imf_dst_u8, dst), (const double *, factors),
           (stain_estimate, estimate))
{
    MAP_COLORS(IMF_U8, dst, rgb, stains_of(factors, estimate, in, out));
}
