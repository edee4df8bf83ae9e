/* What the kernels of the bin filter take. */
#ifndef KERNELS_GEOMETRY_BIN_H
#define KERNELS_GEOMETRY_BIN_H

#include <imgfilter/kernel.h>

enum { BIN_MEAN, BIN_MEDIAN, BIN_MIN, BIN_MAX, BIN_SUM };

/* The samples that become one. Along the depth they are as many planes apart as the output has. */
typedef struct bin_shape {
    int32_t width, height, depth;
} bin_shape;

#endif
