/* The Gaussian along one axis at a time, for volumes. The rules are those of gaussian.h. */
#ifndef KERNELS_LINEAR_GAUSSIAN_AXIS_H
#define KERNELS_LINEAR_GAUSSIAN_AXIS_H

#include "gaussian.h"

/* The lines that a kernel works on: the rows or the columns of its planes. The planes may hold only
 * a stretch of each line. */
typedef struct gaussian_lines {
    int32_t are_rows;
    int32_t length;               /* of a whole line of src */
    int32_t src_start, dst_start; /* where in their lines src and dst begin */
} gaussian_lines;

/* Blurs the columns of a volume that is viewed from the top, for a small sigma. The extent is that
 * of dst. `truncates` stores integers without rounding them. */
enum { GAUSSIAN_DEPTH_WIDTH = 64, GAUSSIAN_DEPTH_RUNS = 4 };
#define GAUSSIAN_DEPTH                                                                             \
    gaussian_depth, IMF_BLOCK(GAUSSIAN_DEPTH_WIDTH / 2, GAUSSIAN_DEPTH_RUNS),                      \
        IMF_TILE(GAUSSIAN_DEPTH_WIDTH, (GAUSSIAN_DEPTH_RUNS * GAUSSIAN_COLUMN_RUN)),               \
        (imf_src, src), (imf_dst, dst), (gaussian_lines, lines), (gaussian_taps, taps),            \
        (int, truncates)

#endif
