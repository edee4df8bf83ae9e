/* The series behind elementary.h. Each reduces its argument to a short interval, sums a Taylor
 * series there, and carries the leading terms in two doubles. Not for direct use. */
#ifndef IMGFILTER_DETAIL_SERIES_H
#define IMGFILTER_DETAIL_SERIES_H

/* ln 2 in two parts; the first is short enough for its product with an exponent to be exact. */
#define IMF_LN2_HEAD_  0x1.62e42feep-1
#define IMF_LN2_TAIL_  0x1.a39ef35793c76p-33
#define IMF_LN2_       (IMF_LN2_HEAD_ + IMF_LN2_TAIL_)
#define IMF_LN2_HEADF_ 0x1.62e4p-1f
#define IMF_LN2_TAILF_ 0x1.7f7d1cp-20f

#define IMF_HALF_PI_HEAD_ 0x1.921fb54442d18p0
#define IMF_HALF_PI_TAIL_ 0x1.1a62633145c07p-54
#define IMF_HALF_PI_REST_ (-0x1.f1976b7ed8fbcp-110)

/* Adding this leaves the nearest whole number in the sum's low bits. */
#define IMF_ROUNDING_SHIFT_ 0x1.8p52

/* The number head + tail, which has more digits than one double. */
typedef struct imf_wide_ {
    double head, tail;
} imf_wide_;

IMF_FN imf_wide_ imf_wide_sum_(double a, double b)
{
    const double sum = a + b, from_b = sum - a;
    const imf_wide_ exact = {sum, (a - (sum - from_b)) + (b - from_b)};
    return exact;
}

/* 2^k, given k + IMF_ROUNDING_SHIFT_. */
IMF_FN double imf_power_of_two_(double shifted)
{
    return imf_double_from_bits((imf_double_bits(shifted) + 1023) << 52);
}

/* A positive, normal x is (1 + fraction) * 2^exponent, with 1 + fraction between the square roots
 * of 1/2 and 2. */
typedef struct imf_split_ {
    double fraction, exponent;
} imf_split_;

IMF_FN imf_split_ imf_split_for_log_(double x)
{
    const uint64_t root_half = 0x3fe6a09e00000000, one = 0x3ff0000000000000;
    const uint64_t bits = imf_double_bits(x), biased = (bits + (one - root_half)) >> 52;
    const imf_split_ split = {imf_double_from_bits(bits + one - (biased << 52)) - 1,
                              imf_double_from_bits(imf_double_bits(0x1p52) | biased) -
                                  (0x1p52 + 1023)};
    return split;
}

/* The logarithm of a positive, finite x. */
IMF_FN imf_wide_ imf_wide_log_(double x)
{
    const bool is_tiny = x < 0x1p-1022;
    const imf_split_ split = imf_split_for_log_(is_tiny ? x * 0x1p52 : x);
    const double exponent = is_tiny ? split.exponent - 52 : split.exponent;

    /* ln(1 + f) = 2 atanh(s), where s = f / (2 + f) is held as a float and a remainder. */
    const double f = split.fraction, f_head = (float)f, inverse = 1 / (2 + f);
    const double s_head = (float)(f * inverse);
    const double s_tail = (f - 2 * s_head - s_head * f_head - s_head * (f - f_head)) * inverse;
    const double s = s_head + s_tail, square = s * s;

    double series = 0;
    IMF_UNROLL
    for (int n = 23; n >= 3; n -= 2)
        series = (series + 2.0 / n) * square;

    const double whole = exponent * IMF_LN2_HEAD_, head = whole + 2 * s_head;
    const double lost = whole - head + 2 * s_head;
    const imf_wide_ sum = {head, s * series + (2 * s_tail + (lost + exponent * IMF_LN2_TAIL_))};
    return sum;
}

/* The exponential of x + x_tail. */
IMF_FN double imf_wide_exp_(double x, double x_tail)
{
    const double limited = x < -750 ? -750 : x > 750 ? 750 : x;
    const double k = limited * (1 / IMF_LN2_) + IMF_ROUNDING_SHIFT_ - IMF_ROUNDING_SHIFT_;
    const double r_head = limited - k * IMF_LN2_HEAD_, r_tail = x_tail - k * IMF_LN2_TAIL_;
    const double r = r_head + r_tail;

    double series = 0, factorial = 87178291200; /* 14! */
    IMF_UNROLL
    for (int n = 14; n >= 2; n--) {
        series = series * r + 1 / factorial;
        factorial /= n;
    }
    const double head = 1 + r_head, lost = 1 - head + r_head;
    const double near_one = head + (r * r * series + (r_tail + lost));

    /* 2^k is applied in halves, since it may be out of range when the result is not. */
    const double shifted_half = k / 2 + IMF_ROUNDING_SHIFT_;
    const double shifted_rest = k - (shifted_half - IMF_ROUNDING_SHIFT_) + IMF_ROUNDING_SHIFT_;
    return near_one * imf_power_of_two_(shifted_half) * imf_power_of_two_(shifted_rest);
}

/* The next two take an angle of at most pi / 4. */

IMF_FN double imf_small_sine_(imf_wide_ angle)
{
    const double a = angle.head, square = a * a, cube = square * a, sixth = cube * (1.0 / 6);
    const double cube_tail = fma(square, a, -cube) + fma(a, a, -square) * a;
    const double sixth_tail = (fma(sixth, -6.0, cube) + cube_tail) * (1.0 / 6);

    double series = 0, factorial = -121645100408832000.0; /* -19! */
    IMF_UNROLL
    for (int n = 19; n >= 5; n -= 2) {
        series = series * square + 1 / factorial;
        factorial /= -n * (n - 1);
    }
    const double head = a - sixth, lost = a - head - sixth;
    const double slope = 1 - square * (0.5 - square * (1.0 / 24));
    return head + (cube * square * series + (lost - sixth_tail + angle.tail * slope));
}

IMF_FN double imf_small_cosine_(imf_wide_ angle)
{
    const double a = angle.head, square = a * a;
    double series = 0, factorial = -6402373705728000.0; /* -18! */
    IMF_UNROLL
    for (int n = 18; n >= 4; n -= 2) {
        series = series * square + 1 / factorial;
        factorial /= -n * (n - 1);
    }
    const double head = 1 - square / 2, lost = 1 - head - square / 2 - fma(a, a, -square) / 2;
    const double slope = a * (square * (1.0 / 6) - 1);
    return head + (square * square * series + (lost + angle.tail * slope));
}

/* The sine of x + quarters * pi / 2. */
IMF_FN double imf_turned_sine_(double x, uint64_t quarters)
{
    const double shifted = x * (1 / IMF_HALF_PI_HEAD_) + IMF_ROUNDING_SHIFT_;
    const double k = shifted - IMF_ROUNDING_SHIFT_, part = k * IMF_HALF_PI_TAIL_;
    imf_wide_ angle = imf_wide_sum_(fma(-k, IMF_HALF_PI_HEAD_, x), -part);
    angle.tail -= fma(k, IMF_HALF_PI_TAIL_, -part) + k * IMF_HALF_PI_REST_;

    const uint64_t quadrant = imf_double_bits(shifted) + quarters;
    const double sine = imf_small_sine_(angle), cosine = imf_small_cosine_(angle);
    const uint64_t is_odd = 0 - (quadrant & 1), sign = (quadrant & 2) << 62;
    const uint64_t bits = (imf_double_bits(cosine) & is_odd) | (imf_double_bits(sine) & ~is_odd);
    return fabs(x) <= 0x1p40 ? imf_double_from_bits(bits ^ sign) : IMF_NAN;
}

/* The arctangent of small / large, where 0 <= small <= large. */
IMF_FN imf_wide_ imf_wide_atan_(double small, double large)
{
    const double scale = large < 0x1p-500 ? 0x1p500 : 1; /* keeps the remainder from underflowing */
    const bool is_finite = large > 0 && large < IMF_INFINITY;
    const double above = is_finite ? small * scale : small == IMF_INFINITY ? 1 : 0;
    const double below = is_finite ? large * scale : 1;
    const double t = above / below, t_tail = fma(-t, below, above) / below;

    /* atan t = atan c + atan u, where u = (t - c) / (1 + t c) and c is 0, 1/2 or 1. */
    const double c = t < 0.25 ? 0 : t < 0.75 ? 0.5 : 1;
    const double base = c == 0.5 ? 0x1.dac670561bb4fp-2 : c * (IMF_HALF_PI_HEAD_ / 2);
    const double base_tail = c == 0.5 ? 0x1.a2b7f222f65e2p-56 : c * (IMF_HALF_PI_TAIL_ / 2);
    const double divisor = 1 + t * c, divisor_tail = 1 - divisor + t * c + t_tail * c;
    const double u = (t - c) / divisor, square = u * u;
    const double u_tail = (fma(-u, divisor, t - c) + t_tail - u * divisor_tail) / divisor;

    double series = 0;
    IMF_UNROLL
    for (int n = 29; n >= 3; n -= 2)
        series = (series + (n & 2 ? -1.0 : 1.0) / n) * square;
    imf_wide_ angle = imf_wide_sum_(base, u);
    angle.tail += u * series + (u_tail * (1 - square) + base_tail);
    return angle;
}

#endif
