/* The mean or the variance of the integer samples under a disc, from exact sums. */
#ifndef KERNELS_RANK_MOMENTS_H
#define KERNELS_RANK_MOMENTS_H

#include "disc.h"

#define DISC_MOMENTS                                                                               \
    disc_moments, IMF_BLOCK(128, 1), IMF_TILE(128, 32), (imf_src, src), (imf_dst, dst),            \
        (disc, window), (int, variance)

/* Multiplying gives the float that dividing would: the count is odd and under 2^22, so the true
 * mean is never within a double's error of a tie between two floats. */
IMF_FN float integer_mean(double sum, disc window)
{
    return (float)(sum * (1.0 / window.count));
}

IMF_FN float variance_of(double sum, double squares, disc window)
{
    const float variance = (float)((squares - sum * sum / window.count) / window.count);
    return variance < 0 ? 0 : variance;
}

#endif
