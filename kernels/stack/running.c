/* Projections that take the slices one at a time, and keep a running result for each pixel. */
#include "common/map.h"

IMF_FN uint32_t extreme_sample(imf_type type, uint32_t so_far, uint32_t raw, bool greatest)
{
    if (type != IMF_F32)
        return greatest ? imf_max((int)so_far, (int)raw) : imf_min((int)so_far, (int)raw);
    const float a = imf_float_from_bits(so_far), b = imf_float_from_bits(raw);
    return imf_float_bits(greatest ? imf_maxf(a, b) : imf_minf(a, b));
}

/* With `first`, what dst holds is disregarded. */
MAP_KERNEL(keep_extreme, (imf_src, src), (imf_dst, dst), (int, greatest), (int, first))
{
    const imf_src so_far = PLANES_AS(dst.type, dst);
    const bool floats = dst.type == IMF_F32;
    const uint32_t least = floats ? imf_float_bits(-IMF_FLOAT_MAX) : 0;
    const uint32_t most =
        floats ? imf_float_bits(IMF_FLOAT_MAX) : (uint32_t)greatest_sample(dst.type);
    if (first)
        MAP(dst, extreme_sample(dst.type, greatest ? least : most, in[0], greatest), src);
    else if (greatest)
        MAP(dst, extreme_sample(dst.type, in[1], in[0], true), src, so_far);
    else
        MAP(dst, extreme_sample(dst.type, in[1], in[0], false), src, so_far);
}

MAP_KERNEL(add_slice, (imf_src, src), (imf_dst_f32, sums), (float, zero))
{
    const imf_src so_far = PLANES_AS(IMF_F32, sums);
    MAP_TO(IMF_F32, sums,
           float_sample(imf_float_from_bits(in[1]) + (sample_value(src.type, in[0]) - zero)), src,
           so_far);
}

MAP_KERNEL(round_quotient, (imf_src_f32, sums), (imf_dst, dst), (float, divisor))
{
    const imf_src src = PLANES_AS(IMF_F32, sums);
    if (dst.type != IMF_F32)
        MAP(dst, imf_round_to(imf_float_from_bits(in[0]) / divisor, imf_white(dst.type)), src);
}

/* Multiplies in float and then converts to 8 bits, as ImageJ brings sums of RGB back to RGB. */
MAP_KERNEL(product_to_bytes, (imf_src_f32, sums), (imf_dst_u8, dst), (float, factor),
           (scaling, line))
{
    const imf_src src = PLANES_AS(IMF_F32, sums);
    MAP_TO(IMF_U8, dst, scaled(imf_float_from_bits(in[0]) * factor, line), src);
}

/* The remaining kernels keep doubles, in arrays with an element for each sample and no padding. */

#define DENSE_INDEX(planes) (((int64_t)z * (planes).height + y) * (planes).width + x)

IMF_KERNEL(add_numbers, (imf_src_f32, src), (double *, sums), (int32_t *, counts))
{
    const float v = IMF_AT(src, x, y, z);
    const int64_t i = DENSE_INDEX(src);
    const int32_t count = counts[i] + !imf_is_nan(v);
    sums[i] += imf_is_nan(v) ? 0.0f : v;
    counts[i] = count;
}

IMF_KERNEL(mean_of_numbers, (const double *, sums), (const int32_t *, counts), (imf_dst_f32, dst))
{
    const int64_t i = DENSE_INDEX(dst);
    IMF_AT(dst, x, y, z) = imf_canonical((float)(sums[i] / counts[i]));
}

IMF_KERNEL(add_moments, (imf_src, src), (double *, sums), (double *, squares))
{
    const double v = sample_double(src.type, imf_get_raw(src, x, y, z));
    const int64_t i = DENSE_INDEX(src);
    const double square_sum = squares[i] + v * v;
    sums[i] += v;
    squares[i] = square_sum;
}

IMF_KERNEL(deviation_of_moments, (const double *, sums), (const double *, squares),
           (imf_dst_f32, dst), (double, n))
{
    const int64_t i = DENSE_INDEX(dst);
    const double spread = (n * squares[i] - sums[i] * sums[i]) / n;
    IMF_AT(dst, x, y, z) = (float)sqrt(spread > 0 ? spread / (n - 1) : 0);
}
