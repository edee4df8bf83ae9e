/* Blurring along and across rows of floats on the CPU, and storing the result. */
#ifndef KERNELS_LINEAR_GAUSSIAN_LINE_CPU_H
#define KERNELS_LINEAR_GAUSSIAN_LINE_CPU_H

#include "float_rows_cpu.h"
#include "gaussian.h"

/* Outputs whose sums stay in registers together. Rows are read and written in whole blocks. */
enum { BLUR_BLOCK = 64, LINE_POINTERS = 2 * GAUSSIAN_MAX_RADIUS + 1 };

typedef float eight_floats __attribute__((vector_size(32), aligned(4), may_alias));

IMF_FN int whole_blocks(int count)
{
    return (count + BLUR_BLOCK - 1) & -BLUR_BLOCK;
}

/* Points around[d] at line + d, for blur_along. */
IMF_FN const float *const *point_along(const float *pointers[LINE_POINTERS], const float *line,
                                       int radius)
{
    for (int d = -radius; d <= radius; d++)
        pointers[radius + d] = line + d;
    return pointers + radius;
}

/* Blurs samples `start` to start + count - 1 of a line of `length`, which around[0] holds from
 * `start` on, with zeros outside. */
void blur_along(bool avx2, float *out, const float *const *around, int start, int count, int length,
                const gaussian_taps *taps);

/* Blurs sample `at` of `count` columns of `length`. Rows outside them are zeros in `around`. */
void blur_across(bool avx2, float *restrict out, const float *const *around, int at, int count,
                 int length, const gaussian_taps *taps);

IMF_FN void store_blurred(bool avx2, imf_src src, imf_dst dst, int x, int count, int y, int z,
                          float *restrict blurred, float unsharp)
{
    if (unsharp != GAUSSIAN_ONLY_BLUR) {
        for (int i = 0; i < count; i++)
            blurred[i] = unsharp_mask(imf_get(src, x + i, y, z), blurred[i], unsharp);
    }
    store_floats(avx2, &dst, x, count, y, z, blurred);
}

#endif
