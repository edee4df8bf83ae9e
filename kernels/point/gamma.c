/* The kernels of gamma: a table for an integer image, and the power itself for floats. */
#include "gamma.h"
#include "common/map.h"
#include "quick_log.h"

IMF_GPU_ONLY_KERNEL(GAMMA_BYTES);

IMF_KERNEL(gamma_table, (imf_dst, table), (double, exponent), (double, low), (double, span),
           (int, zero))
{
    imf_put_raw(table, x, 0, 0, gamma_level(table.type, x, exponent, low, span, zero));
}

IMF_FN float gamma_of(float v, double exponent)
{
    const float power = (float)quick_exp(exponent * quick_log(v));
    return v <= 0 ? 0 : v < IMF_INFINITY ? power : v;
}

MAP_KERNEL(gamma_floats, (imf_src, src), (imf_dst, dst), (float, exponent))
{
    if (src.type == IMF_F32)
        MAP(dst, float_sample(gamma_of(imf_float_from_bits(in[0]), exponent)), src);
}
