/* The mean or the variance of the integer samples under a disc, from exact sums. */
#ifndef KERNELS_RANK_MOMENTS_H
#define KERNELS_RANK_MOMENTS_H

#include "fold.h"

#define DISC_MOMENT_(name)                                                                         \
    name, IMF_BLOCK(FOLD_THREADS, 1), IMF_TILE(FOLD_TILE_WIDTH, 4), (imf_src, src),                \
        (imf_dst, dst), (disc, window)
#define DISC_MEAN     DISC_MOMENT_(disc_mean)
#define DISC_VARIANCE DISC_MOMENT_(disc_variance) /* for the CPU */

/* A GPU folds only means, up to this reach, with sums of 32 bits. */
enum { MOST_FOLDED_REACH = 100 };
#define SLID_MOMENT(name)                                                                          \
    name, IMF_BLOCK(32, 4), IMF_TILE(2048, 4), (imf_src, src), (imf_dst, dst), (disc, window)

typedef struct window_sums {
    int64_t sum, squares;
} window_sums;

/* `share` is one over the count. Multiplying gives the float that dividing would: the count is odd
 * and under 2^22, so the true mean is never within a double's error of a tie between two floats. */
IMF_FN uint32_t rounded_mean(double sum, double share)
{
    return (uint32_t)(int)((float)(sum * share) + 0.5f);
}

IMF_FN float variance_of(double sum, double squares, disc window)
{
    const float variance = (float)((squares - sum * sum / window.count) / window.count);
    return variance < 0 ? 0 : variance;
}

#endif
