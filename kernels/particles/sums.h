/* What is summed over each particle's pixels. Records start as zeros and only ever grow, so a
 * least value is held as its complement. */
#ifndef KERNELS_PARTICLES_SUMS_H
#define KERNELS_PARTICLES_SUMS_H

#include <imgfilter/kernel.h>

typedef struct shape_sums {
    uint64_t sum_x, sum_y;
    uint32_t pixels;
    uint32_t not_first_run;
    uint32_t not_left, not_top, right, bottom; /* the last two lie just outside */
} shape_sums;

typedef struct intensity_sums {
    union {
        uint64_t sum;     /* of integer samples */
        double float_sum; /* which the host adds up */
    };
    uint32_t extremes[2]; /* as extremes_merge keeps them */
    uint32_t finite;      /* the pixels that count: all but NaN and infinities */
} intensity_sums;

#endif
