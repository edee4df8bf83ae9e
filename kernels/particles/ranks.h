/* Medians and modes. All the objects' pixels are sorted at once, as items that hold the object
 * above a key for the sample, so the work is the same whatever the objects' sizes. */
#ifndef KERNELS_PARTICLES_RANKS_H
#define KERNELS_PARTICLES_RANKS_H

#include "common/extremes.h"
#include "sums.h"

/* Starts as zeros. */
typedef struct rank_values {
    /* The count in the fullest bin, above the complement of the first such bin. An integer's bin is
     * the sample itself. */
    uint64_t mode;
    float median;
} rank_values;

enum { FLOAT_MODE_BINS = 256 };

IMF_FN uint64_t mode_of(uint64_t count, uint32_t bin)
{
    return count << 32 | ~bin;
}

IMF_FN uint32_t mode_bin_of(const rank_values *ranks)
{
    return ~(uint32_t)ranks->mode;
}

/* Returns the median of `count` floats, from the two in the middle. */
IMF_FN float median_between(float lower, float upper, uint32_t count)
{
    return count % 2 ? upper : (lower + upper) / 2;
}

#endif
