/* What the kernels of the running projections share with their host side. */
#ifndef KERNELS_STACK_RUNNING_H
#define KERNELS_STACK_RUNNING_H

#include "common/slice_groups.h"

/* An array of totals has an element for each sample, in rows of a multiple of this. */
enum { TOTALS_ALIGNMENT = 4 };

IMF_FN int64_t total_index(int width, int height, int x, int y, int z)
{
    const int64_t row = ((int64_t)width + TOTALS_ALIGNMENT - 1) & -TOTALS_ALIGNMENT;
    return ((int64_t)z * height + y) * row + x;
}

#endif
