/* The kernels of math. `zero` is the sample that stands for 0: 32768 in a signed image. */
#include "common/map.h"
#include "operations.h"
#include "quick_log.h"

IMF_FN int integer_math(int op, int v, int k)
{
    switch (op) {
    case MATH_ADD:
        return (int)((uint32_t)v + k);
    case MATH_MIN:
        return imf_max(v, k);
    case MATH_MAX:
        return imf_min(v, k);
    case MATH_AND:
        return v & k;
    case MATH_OR:
        return v | k;
    case MATH_XOR:
        return v ^ k;
    default:
        return k;
    }
}

MAP_KERNEL(math_integers, (imf_src, src), (imf_dst, dst), (int, op), (int, k), (int, zero))
{
    if (src.type == IMF_F32)
        return;
#define INTEGER_CASE(constant)                                                                     \
    MAP_CASE(constant, dst.type, dst,                                                              \
             integer_sample(dst.type, integer_math(operation, (int)in[0] - zero, k), zero), src)
    switch (op) {
        INTEGER_CASE(MATH_ADD)
        INTEGER_CASE(MATH_MIN)
        INTEGER_CASE(MATH_MAX)
        INTEGER_CASE(MATH_SET)
        INTEGER_CASE(MATH_AND)
        INTEGER_CASE(MATH_OR)
        INTEGER_CASE(MATH_XOR)
    }
#undef INTEGER_CASE
}

/* The low 32 bits of the nearest 64-bit integer. */
IMF_FN int round_and_wrap(double v)
{
    const double nearest = floor(v + 0.5);
    return nearest >= 0x1p63 ? -1 : nearest > -0x1p63 ? (int)(uint32_t)(int64_t)nearest : 0;
}

/* `value` is the factor, or for log and exp the value that stays in place. */
IMF_FN int tabulated_math(int op, imf_type type, double v, double value)
{
    switch (op) {
    case MATH_MULTIPLY:
        return round_and_wrap(v * value);
    case MATH_LOG:
        return v == 0 ? 0 : imf_trunc(imf_log(v) * (value / imf_log(value)));
    case MATH_EXP:
        return imf_trunc(
            imf_exp(type == IMF_U8 ? v / (value / imf_log(value)) : v * (imf_log(value) / value)));
    case MATH_SQUARE:
        return imf_trunc(v * v);
    default:
        return imf_trunc(sqrt(v));
    }
}

IMF_KERNEL(math_table, (imf_dst, table), (int, op), (double, value), (int, zero))
{
    const int result = tabulated_math(op, table.type, x - zero, value);
    imf_put_raw(table, x, 0, 0, integer_sample(table.type, result, zero));
}

IMF_FN float log_of_float(float v)
{
    const float logarithm = (float)quick_log(v);
    return v == 0 ? -IMF_INFINITY : v < 0 ? IMF_NAN : v < IMF_INFINITY ? logarithm : v;
}

IMF_FN float float_math(int op, float v, float c)
{
    switch (op) {
    case MATH_ADD:
        return v + c;
    case MATH_MULTIPLY:
        return v * c;
    case MATH_MIN:
        return imf_maxf(v, c);
    case MATH_MAX:
        return imf_minf(v, c);
    case MATH_SET:
        return c;
    case MATH_LOG:
        return log_of_float(v);
    case MATH_EXP:
        return (float)quick_exp(imf_minf(imf_maxf(v, -200), 200));
    case MATH_SQUARE:
        return v * v;
    case MATH_SQRT:
        return sqrtf(v <= 0 ? 0 : v);
    case MATH_ABS:
        return fabsf(v);
    default:
        return v == 0 ? IMF_NAN : 1 / v;
    }
}

MAP_KERNEL(math_floats, (imf_src, src), (imf_dst, dst), (int, op), (float, c))
{
    if (src.type != IMF_F32)
        return;
#define FLOAT_CASE(constant)                                                                       \
    MAP_CASE(constant, dst.type, dst,                                                              \
             float_sample(float_math(operation, imf_float_from_bits(in[0]), c)), src)
    switch (op) {
        FLOAT_CASE(MATH_ADD)
        FLOAT_CASE(MATH_MULTIPLY)
        FLOAT_CASE(MATH_MIN)
        FLOAT_CASE(MATH_MAX)
        FLOAT_CASE(MATH_SET)
        FLOAT_CASE(MATH_LOG)
        FLOAT_CASE(MATH_EXP)
        FLOAT_CASE(MATH_SQUARE)
        FLOAT_CASE(MATH_SQRT)
        FLOAT_CASE(MATH_ABS)
        FLOAT_CASE(MATH_RECIPROCAL)
    }
#undef FLOAT_CASE
}
