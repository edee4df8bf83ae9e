/* A logarithm and an exponential that are good to 11 digits. That is enough to round to a float as
 * ImageJ does, at a third of the cost of imf_log and imf_exp. */
#ifndef KERNELS_POINT_QUICK_LOG_H
#define KERNELS_POINT_QUICK_LOG_H

#include <imgfilter/kernel.h>

/* `x` must be positive and finite. */
IMF_FN double quick_log(float x)
{
    const imf_split_ split = imf_split_for_log_(x);
    const double s = split.fraction / (2 + split.fraction), square = s * s;
    double series = 2.0 / 13;
    IMF_UNROLL
    for (int n = 11; n >= 1; n -= 2)
        series = fma(series, square, 2.0 / n);
    return fma(split.exponent, IMF_LN2_, s * series);
}

/* For x from -700 to 700. */
IMF_FN double quick_exp(double x)
{
    const double shifted = fma(x, 1 / IMF_LN2_, IMF_ROUNDING_SHIFT_);
    const double r = fma(shifted - IMF_ROUNDING_SHIFT_, -IMF_LN2_, x);
    double factorial = 362880, series = 1 / factorial; /* 9! */
    IMF_UNROLL
    for (int n = 9; n >= 1; n--) {
        factorial /= n;
        series = fma(series, r, 1 / factorial);
    }
    return series * imf_power_of_two_(shifted);
}

#endif
