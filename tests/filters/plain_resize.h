/* Resizing with no regard for speed. */
#ifndef FILTERS_PLAIN_RESIZE_H
#define FILTERS_PLAIN_RESIZE_H

#include "plain_image.h"

typedef enum plain_interpolation { PLAIN_NONE, PLAIN_BILINEAR, PLAIN_BICUBIC } plain_interpolation;

typedef struct plain_resizing {
    imf_rect source;
    int width, height;
    plain_interpolation interpolation;
    bool average;
} plain_resizing;

memory_image *plain_resize(const memory_image *in, plain_resizing how);

#endif
