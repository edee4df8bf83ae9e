/* Moving parts of rows between an image and floats. `avx2` is the kernel's constant. */
#ifndef KERNELS_LINEAR_FLOAT_ROWS_CPU_H
#define KERNELS_LINEAR_FLOAT_ROWS_CPU_H

#include <imgfilter/kernel.h>

typedef enum row_outside { OUTSIDE_ZERO, OUTSIDE_CLAMPED } row_outside;

/* Loads columns x to x + count - 1 of row y, which may reach past either end. */
void load_floats(bool avx2, float *to, const imf_src *src, int x, int count, int y, int z,
                 row_outside outside);

/* Stores floats in a row, rounded as imf_put rounds them. */
void store_floats(bool avx2, const imf_dst *dst, int x, int count, int y, int z, const float *from);

/* Walking down a narrow strip defeats the processor's own prefetching. */
IMF_FN void prefetch_row(const void *row, imf_type type, int x, int count)
{
    const int64_t size = imf_type_size(type);
    for (int64_t byte = x * size; byte < (x + count) * size; byte += 64)
        __builtin_prefetch((const char *)row + byte);
}

#endif
