/* The kernels of gamma: a table for an integer image, and the power itself for floats. */
#include "common/map.h"
#include "quick_log.h"

/* The curve runs from the sample `low` to `low + span`. */
IMF_KERNEL(gamma_table, (imf_dst, table), (double, exponent), (double, low), (double, span),
           (int, zero))
{
    const double curve = imf_exp(exponent * imf_log((x - low) / span));
    const int level = imf_trunc(curve * span + (low - zero));
    imf_put_raw(table, x, 0, 0, integer_sample(table.type, span <= 0 ? x - zero : level, zero));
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
