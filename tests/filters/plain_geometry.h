/* Resizing, rotating and binning, with no regard for speed. */
#ifndef FILTERS_PLAIN_GEOMETRY_H
#define FILTERS_PLAIN_GEOMETRY_H

#include "plain_image.h"

typedef enum plain_interpolation { PLAIN_NONE, PLAIN_BILINEAR, PLAIN_BICUBIC } plain_interpolation;

typedef struct plain_resizing {
    imf_rect source;
    int width, height;
    plain_interpolation interpolation;
    bool average;
} plain_resizing;

memory_image *plain_resize(const memory_image *in, plain_resizing how);

/* `in` has at least two rows and two columns. */
memory_image *plain_rotate(const memory_image *in, double degrees,
                           plain_interpolation interpolation);

/* The mean of each block, or else what ImageJ calls its median. */
memory_image *plain_bin(const memory_image *in, int width, int height, bool is_mean);

#endif
