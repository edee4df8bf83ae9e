/* Logarithm and exponential from IEEE operations alone, so that they give the same bits on every
 * device and with every C library. They have no branches, and so vectorise. */
#ifndef KERNELS_POINT_ELEMENTARY_H
#define KERNELS_POINT_ELEMENTARY_H

#include <imgfilter/kernel.h>

/* ln 2 in two parts; the first is short enough for its product with an exponent to be exact. */
#define LN2_HEAD 0x1.62e42feep-1
#define LN2_TAIL 0x1.a39ef35793c76p-33
#define LN2      (LN2_HEAD + LN2_TAIL)

IMF_FN uint64_t double_bits(double v)
{
    uint64_t bits;
    memcpy(&bits, &v, sizeof bits);
    return bits;
}

IMF_FN double double_from_bits(uint64_t bits)
{
    double v;
    memcpy(&v, &bits, sizeof v);
    return v;
}

/* A positive, normal x is (1 + fraction) * 2^exponent, with 1 + fraction between the square roots
 * of 1/2 and 2. */
typedef struct split_number {
    double fraction, exponent;
} split_number;

IMF_FN split_number split_for_log(double x)
{
    const uint64_t root_half = 0x3fe6a09e00000000, one = 0x3ff0000000000000;
    const uint64_t biased = (double_bits(x) + (one - root_half)) >> 52;
    const split_number split = {double_from_bits(double_bits(x) + one - (biased << 52)) - 1,
                                double_from_bits(double_bits(0x1p52) | biased) - (0x1p52 + 1023)};
    return split;
}

/* Adding this leaves the nearest whole number in the sum's low bits. */
#define ROUNDING_SHIFT 0x1.8p52

IMF_FN double power_of_two(double shifted_exponent)
{
    return double_from_bits((double_bits(shifted_exponent) + 1023) << 52);
}

/* Within 0.53 units in the last place, so nearly always correctly rounded: results are truncated to
 * pixels, where the last bit can show. x is not subnormal. */
IMF_FN double precise_log(double x)
{
    /* ln(1 + f) = 2 atanh(s), where s = f / (2 + f) is held as a float and a remainder. */
    const split_number split = split_for_log(x);
    const double f = split.fraction, f_head = (float)f, inverse = 1 / (2 + f);
    const double s_head = (float)(f * inverse);
    const double s_tail = (f - 2 * s_head - s_head * f_head - s_head * (f - f_head)) * inverse;
    const double s = s_head + s_tail, square = s * s;

    double series = 0;
    IMF_UNROLL
    for (int n = 23; n >= 3; n -= 2)
        series = (series + 2.0 / n) * square;

    const double whole = split.exponent * LN2_HEAD, head = whole + 2 * s_head;
    const double lost = whole - head + 2 * s_head;
    const double sum = head + (s * series + (2 * s_tail + (lost + split.exponent * LN2_TAIL)));
    const double unusual = x == 0 ? -IMF_INFINITY : x > 0 ? IMF_INFINITY : IMF_NAN;
    return x > 0 && x < IMF_INFINITY ? sum : unusual;
}

/* Within 0.7 units. It levels off beyond -700 and 700, far outside any sample's range. */
IMF_FN double precise_exp(double x)
{
    const double limited = x < -700 ? -700 : x > 700 ? 700 : x;
    const double shifted = limited * (1 / LN2) + ROUNDING_SHIFT, k = shifted - ROUNDING_SHIFT;
    const double r_head = limited - k * LN2_HEAD, r_tail = -k * LN2_TAIL, r = r_head + r_tail;

    double series = 0, factorial = 87178291200; /* 14! */
    IMF_UNROLL
    for (int n = 14; n >= 2; n--) {
        series = series * r + 1 / factorial;
        factorial /= n;
    }
    const double head = 1 + r_head, lost = 1 - head + r_head;
    return (head + (r * r * series + (r_tail + lost))) * power_of_two(shifted);
}

/* The next two are good to 11 digits, which is enough for a float, at a third of the cost. */

/* Of a positive, finite float. */
IMF_FN double quick_log(float x)
{
    const split_number split = split_for_log(x);
    const double s = split.fraction / (2 + split.fraction), square = s * s;
    double series = 2.0 / 13;
    IMF_UNROLL
    for (int n = 11; n >= 1; n -= 2)
        series = fma(series, square, 2.0 / n);
    return fma(split.exponent, LN2, s * series);
}

/* For x from -700 to 700. */
IMF_FN double quick_exp(double x)
{
    const double shifted = fma(x, 1 / LN2, ROUNDING_SHIFT);
    const double r = fma(shifted - ROUNDING_SHIFT, -LN2, x);
    double factorial = 362880, series = 1 / factorial; /* 9! */
    IMF_UNROLL
    for (int n = 9; n >= 1; n--) {
        factorial /= n;
        series = fma(series, r, 1 / factorial);
    }
    return series * power_of_two(shifted);
}

#endif
