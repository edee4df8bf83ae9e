/* The point filters a sample at a time, with the C library's functions. */
#ifndef FILTERS_PLAIN_POINT_H
#define FILTERS_PLAIN_POINT_H

#include "varied_images.h"

memory_image *plain_gamma(const memory_image *image, double exponent);
memory_image *plain_math(const memory_image *image, const char *op, double value);
memory_image *plain_calculate(const memory_image *a, const memory_image *b, const char *op,
                              bool to_float);
memory_image *plain_convert(const memory_image *image, imf_type type, int colors);

#endif
