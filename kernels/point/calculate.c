/* The kernels of calculate. Each operation gets a loop of its own, so that the loop vectorises. */
#include "common/map.h"
#include "operations.h"

#define MAP_CALCULATION(op, ...)                                                                   \
    switch (op) {                                                                                  \
        MAP_CASE(CALCULATE_ADD, __VA_ARGS__)                                                       \
        MAP_CASE(CALCULATE_SUBTRACT, __VA_ARGS__)                                                  \
        MAP_CASE(CALCULATE_MULTIPLY, __VA_ARGS__)                                                  \
        MAP_CASE(CALCULATE_DIVIDE, __VA_ARGS__)                                                    \
        MAP_CASE(CALCULATE_AND, __VA_ARGS__)                                                       \
        MAP_CASE(CALCULATE_OR, __VA_ARGS__)                                                        \
        MAP_CASE(CALCULATE_XOR, __VA_ARGS__)                                                       \
        MAP_CASE(CALCULATE_MIN, __VA_ARGS__)                                                       \
        MAP_CASE(CALCULATE_MAX, __VA_ARGS__)                                                       \
        MAP_CASE(CALCULATE_AVERAGE, __VA_ARGS__)                                                   \
        MAP_CASE(CALCULATE_DIFFERENCE, __VA_ARGS__)                                                \
    }

IMF_FN int calculate_bits(int op, int a, int b)
{
    return op == CALCULATE_AND ? a & b : op == CALCULATE_OR ? a | b : a ^ b;
}

IMF_FN int calculate_integer(int op, int a, int b, int most)
{
    switch (op) {
    case CALCULATE_ADD:
        return imf_min(a + b, most);
    case CALCULATE_SUBTRACT:
        return imf_max(a, b) - b;
    case CALCULATE_MULTIPLY: /* ImageJ's product wraps, so that from 2^31 on it gives 0 */
        return imf_clamp((int)((uint32_t)a * b), 0, most);
    case CALCULATE_DIVIDE: /* exact for 16 bits, and it vectorises */
        return b ? (int)((float)a / (float)imf_max(b, 1)) : most;
    case CALCULATE_MIN:
        return imf_min(a, b);
    case CALCULATE_MAX:
        return imf_max(a, b);
    case CALCULATE_AVERAGE:
        return (a + b) >> 1;
    case CALCULATE_DIFFERENCE:
        return imf_max(a, b) - imf_min(a, b);
    default:
        return calculate_bits(op, a, b);
    }
}

MAP_KERNEL(calculate_integers, (imf_src, a), (imf_src, b), (imf_dst, dst), (int, op))
{
    if (a.type == IMF_F32)
        return;
    const int most = greatest_sample(dst.type);
    MAP_CALCULATION(op, dst.type, dst, calculate_integer(operation, (int)in[0], (int)in[1], most),
                    a, b)
}

/* imf_trunc without doubles, which are slow on most GPUs. */
IMF_FN int truncate_float(float v)
{
    const float limited = imf_minf(imf_maxf(imf_is_nan(v) ? 0 : v, -0x1p31f), 0x1.fffffep30f);
    return v >= 0x1p31f ? 0x7fffffff : (int)limited;
}

IMF_FN float calculate_float(int op, float a, float b)
{
    switch (op) {
    case CALCULATE_ADD:
        return a + b;
    case CALCULATE_SUBTRACT:
        return a - b;
    case CALCULATE_MULTIPLY:
        return a * b;
    case CALCULATE_DIVIDE:
        return a / b;
    case CALCULATE_MIN:
        return imf_minf(a, b);
    case CALCULATE_MAX:
        return imf_maxf(a, b);
    case CALCULATE_AVERAGE:
        return (a + b) * 0.5f;
    case CALCULATE_DIFFERENCE:
        return fabsf(a - b);
    default:
        return (float)calculate_bits(op, truncate_float(a), truncate_float(b));
    }
}

/* A `zero` is the sample that stands for 0: 32768 in a signed image. */
MAP_KERNEL(calculate_floats, (imf_src, a), (imf_src, b), (imf_dst_f32, dst), (int, op),
           (float, a_zero), (float, b_zero))
{
    MAP_CALCULATION(op, IMF_F32, dst,
                    float_sample(calculate_float(operation, sample_value(a.type, in[0]) - a_zero,
                                                 sample_value(b.type, in[1]) - b_zero)),
                    a, b)
}
