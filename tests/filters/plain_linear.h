/* The linear filters with no regard for speed. Each returns a new image. */
#ifndef FILTERS_PLAIN_LINEAR_H
#define FILTERS_PLAIN_LINEAR_H

#include "plain_image.h"

memory_image *plain_gaussian(const memory_image *in, double sigma);
memory_image *plain_unsharp(const memory_image *in, double sigma, float weight);

/* Blurs along x only, as for samples of `type`, and frees `plane`. */
plain_plane plain_gaussian_rows(plain_plane plane, double sigma, imf_type type);

/* `name` is smooth, sharpen or edges. */
memory_image *plain_three_by_three(const memory_image *in, const char *name);
memory_image *plain_convolve(const memory_image *in, plain_plane kernel, bool normalize);

#endif
