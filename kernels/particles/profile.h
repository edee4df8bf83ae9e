/* An image's values along a line, or its mean down each column. */
#ifndef KERNELS_PARTICLES_PROFILE_H
#define KERNELS_PARTICLES_PROFILE_H

#include <imgfilter/kernel.h>

typedef struct line_point {
    double x, y;
} line_point;

/* Columns are summed in bands of this many rows, and then the bands in order. */
enum { PROFILE_BAND_ROWS = 64 };

/* The sum and the count of a column's values that are not NaN. */
typedef struct column_sum {
    double sum, count;
} column_sum;

#endif
