/* Elementary functions made of IEEE operations alone, so that they give the same bits on every
 * device and with every C library. They have no branches, and so vectorise. Include kernel.h, not
 * this; a filter's host side may do so too.
 *
 * Errors are in units in the last place (ulp), where 0.5 is correct rounding. Zeros, infinities and
 * NaN are treated as in math.h. */
#ifndef IMGFILTER_ELEMENTARY_H
#define IMGFILTER_ELEMENTARY_H

#include "kernel.h"

#define IMF_PI  3.14159265358979323846
#define IMF_PIF 3.14159265358979323846f

#include "detail/series.h"

/* Within 0.53 ulp. */
IMF_FN double imf_log(double x)
{
    const imf_wide_ log_x = imf_wide_log_(x);
    const double unusual = x == 0 ? -IMF_INFINITY : x > 0 ? IMF_INFINITY : IMF_NAN;
    return x > 0 && x < IMF_INFINITY ? log_x.head + log_x.tail : unusual;
}

/* Within 0.7 ulp. */
IMF_FN double imf_exp(double x)
{
    return x == x ? imf_wide_exp_(x, 0) : IMF_NAN;
}

/* Within 0.7 + |y| / 30 ulp. */
IMF_FN double imf_pow(double x, double y)
{
    const double size = fabs(x);
    const imf_wide_ parts = imf_wide_log_(size), log_size = imf_wide_sum_(parts.head, parts.tail);
    const double product = y * log_size.head;
    const double lost = fma(y, log_size.head, -product) + y * log_size.tail;
    const double usual = imf_wide_exp_(product, fabs(product) < 1000 ? lost : 0);

    /* gcc vectorises these as choices between doubles, but not as a logic of booleans. */
    const double growth = size > 1 ? y : -y, extreme = growth > 0 ? IMF_INFINITY : 0;
    const double of_positive = size < IMF_INFINITY ? usual : extreme;
    const double power = size == 1 ? 1 : size > 0 ? of_positive : extreme;

    const double whole_power = floor(y / 2) != y / 2 ? copysign(power, x) : power;
    const double root = (x > -IMF_INFINITY ? x : 0) < 0 ? IMF_NAN : power;
    const double result = floor(y) == y ? whole_power : root;
    const double checked = size + fabs(y) >= 0 ? result : IMF_NAN;
    return x == 1 ? 1 : y == 0 ? 1 : checked;
}

/* Of radians, within 0.6 ulp. An angle beyond 2^40 gives NaN. */
IMF_FN double imf_sin(double x)
{
    return x == 0 ? x : imf_turned_sine_(x, 0);
}

IMF_FN double imf_cos(double x)
{
    return imf_turned_sine_(x, 1);
}

/* The angle of the point (x, y), from -pi to pi, within 0.6 ulp. */
IMF_FN double imf_atan2(double y, double x)
{
    const bool is_steep = fabs(y) > fabs(x), is_left = copysign(1.0, x) < 0;
    const imf_wide_ angle =
        imf_wide_atan_(is_steep ? fabs(x) : fabs(y), is_steep ? fabs(y) : fabs(x));

    /* The angle is measured from the nearest axis. */
    const double quarters = is_steep ? 1 : is_left ? 2 : 0, sign = is_steep != is_left ? -1 : 1;
    const imf_wide_ sum = imf_wide_sum_(quarters * IMF_HALF_PI_HEAD_, sign * angle.head);
    const double size = sum.head + (sum.tail + (sign * angle.tail + quarters * IMF_HALF_PI_TAIL_));
    return x == x && y == y ? copysign(size, y) : IMF_NAN;
}

/* The next two work in floats, at a fraction of the cost, and are within 1.1 ulp. Where ImageJ
 * rounds a double's result to a float, write (float)imf_exp(x). */

IMF_FN float imf_expf(float x)
{
    const float shift = 0x1.8p23f; /* adding it leaves a whole number in the sum's low bits */
    /* The limits are applied to the bits, since GCC turns two comparisons of floats into a dozen
     * instructions. As integers, negative floats are ordered unsigned, and positive ones signed. */
    const uint32_t given = imf_float_bits(x), lowest = imf_float_bits(-105);
    const int32_t raised = (int32_t)(given < lowest ? given : lowest);
    const float limited = imf_float_from_bits(imf_min(raised, (int32_t)imf_float_bits(89)));
    const float shifted = fmaf(limited, 1.44269504f, shift), k = shifted - shift;
    const float r = fmaf(k, -IMF_LN2_TAILF_, fmaf(k, -IMF_LN2_HEADF_, limited));

    float series = 1.0f / 5040;
    series = fmaf(series, r, 1.0f / 720);
    series = fmaf(series, r, 1.0f / 120);
    series = fmaf(series, r, 1.0f / 24);
    series = fmaf(series, r, 1.0f / 6);
    series = fmaf(series, r, 0.5f);
    series = fmaf(series, r, 1);
    series = fmaf(series, r, 1);

    /* 2^k is applied in halves, since it may be out of range when the result is not. */
    const uint32_t bits = imf_float_bits(shifted), half = bits >> 1;
    const float result = series * imf_float_from_bits((half + 127) << 23) *
                         imf_float_from_bits((bits - half + 127) << 23);
    const int32_t below_infinity = (int32_t)(imf_float_bits(IMF_INFINITY) - (given & 0x7fffffff));
    const uint32_t nan_bits = (uint32_t)(below_infinity >> 31) >> 1; /* 0 unless x is NaN */
    return imf_float_from_bits(imf_float_bits(result) | nan_bits);
}

IMF_FN float imf_logf(float x)
{
    const uint32_t root_half = 0x3f3504f3, one = 0x3f800000;
    const bool is_tiny = x < 0x1p-126f;
    const uint32_t bits = imf_float_bits(is_tiny ? x * 0x1p23f : x);
    const uint32_t biased = (bits + (one - root_half)) >> 23;
    const float k = (float)(int)biased - (is_tiny ? 150.0f : 127.0f);
    const float f = imf_float_from_bits(bits + one - (biased << 23)) - 1;

    /* ln(1 + f) = 2 atanh(s), and 2 s = f - s f. */
    const float s = f / (2 + f), square = s * s;
    float series = 0;
    IMF_UNROLL
    for (int n = 9; n >= 3; n -= 2)
        series = (series + 2.0f / (float)n) * square;
    const float sum = fmaf(k, IMF_LN2_HEADF_, f + fmaf(s, series - f, k * IMF_LN2_TAILF_));
    const float unusual = x == 0 ? -IMF_INFINITY : x > 0 ? IMF_INFINITY : IMF_NAN;
    return x > 0 && x < IMF_INFINITY ? sum : unusual;
}

/* These round the double's result. */

IMF_FN float imf_powf(float x, float y)
{
    return (float)imf_pow(x, y);
}

IMF_FN float imf_sinf(float x)
{
    return (float)imf_sin(x);
}

IMF_FN float imf_cosf(float x)
{
    return (float)imf_cos(x);
}

IMF_FN float imf_atan2f(float y, float x)
{
    return (float)imf_atan2(y, x);
}

#endif
