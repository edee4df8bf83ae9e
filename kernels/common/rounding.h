/* Rounding of sizes. imgfilter/kernel.h has the rounding of samples. */
#ifndef KERNELS_COMMON_ROUNDING_H
#define KERNELS_COMMON_ROUNDING_H

#include <imgfilter/kernel.h>

/* Returns how many pieces of `size` cover `length`, which is at least 1. */
IMF_FN int divide_up(int length, int size)
{
    return (length - 1) / size + 1;
}

IMF_FN int round_up(int length, int size)
{
    return divide_up(length, size) * size;
}

#endif
