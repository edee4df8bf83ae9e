/* The Gaussian along y alone, by the rules of gaussian.h. Through a view of a volume from the top,
 * it also blurs along z. */
#ifndef KERNELS_LINEAR_GAUSSIAN_COLUMNS_H
#define KERNELS_LINEAR_GAUSSIAN_COLUMNS_H

#include "gaussian.h"

/* The columns that a kernel works on. Its planes may hold only a stretch of each. */
typedef struct gaussian_lines {
    int32_t length;               /* of a whole column of src */
    int32_t src_start, dst_start; /* where in their columns src and dst begin */
} gaussian_lines;

/* The blur of a small sigma. The extent is that of dst. `truncates` stores 8-bit samples without
 * rounding them. */
enum { GAUSSIAN_COLUMNS_WIDTH = 64, GAUSSIAN_COLUMNS_RUNS = 4 };
#define GAUSSIAN_COLUMNS                                                                           \
    gaussian_columns, IMF_BLOCK(GAUSSIAN_COLUMNS_WIDTH / 2, GAUSSIAN_COLUMNS_RUNS),                \
        IMF_TILE(GAUSSIAN_COLUMNS_WIDTH, (GAUSSIAN_COLUMNS_RUNS * GAUSSIAN_COLUMN_RUN)),           \
        (imf_src, src), (imf_dst, dst), (gaussian_lines, lines), (gaussian_taps, taps),            \
        (int, truncates)

#endif
