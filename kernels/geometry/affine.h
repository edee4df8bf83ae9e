/* Where each pixel of a rotated or shifted image reads the source. */
#ifndef KERNELS_GEOMETRY_AFFINE_H
#define KERNELS_GEOMETRY_AFFINE_H

#include "resize.h"

/* The constant terms are kept apart because ImageJ's sums, and so its pixels, depend on their
 * order. Pixel (x, y) reads
 *     X = x cos + ((first_x - y sin) + last_x)
 *     Y = x sin + ((first_y + y cos) + last_y) */
typedef struct affine_map {
    double cos, sin;
    double first_x, first_y, last_x, last_y;
    double start, end_x, end_y; /* a position outside these gives the background */
    double background;
} affine_map;

#endif
