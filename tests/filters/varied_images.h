/* Inputs for the suites of the point, intensity and stack plugins. */
#ifndef FILTERS_VARIED_IMAGES_H
#define FILTERS_VARIED_IMAGES_H

#include "support/chains.h"

#define FOR_EACH_SAMPLE(image, x, y, plane)                                                        \
    for (int plane = 0; plane < (image)->planes.depth; plane++) /* NOLINT(bugprone-macro-*) */     \
        for (int y = 0; y < (image)->planes.height; y++)        /* NOLINT(bugprone-macro-*) */     \
            for (int x = 0; x < (image)->planes.width; x++)     /* NOLINT(bugprone-macro-*) */

/* Any type, sometimes signed, from one pixel to more than a GPU tile along either side. */
image_info varied_shape(random_state *r);

/* Noise; floats include zeros, NaN and, if asked for, infinities. */
memory_image *varied_image(const image_info *info, bool infinities, random_state *r);

/* A black image like `image`, but of this type and with these colours. */
memory_image *image_like(const memory_image *image, imf_type type, int colors);

/* A gray image of one row. */
memory_image *row_of(imf_type type, int count, const float *values);
#define ROW(type, ...)                                                                             \
    row_of(type, sizeof((float[]){__VA_ARGS__}) / sizeof(float), (float[]){__VA_ARGS__})

/* Writes an image of one slice in the scratch folder, and returns its path. */
const char *save_tiff(const memory_image *image, const char *name);

/* The sample that stands for 0, and the greatest sample of an integer image. */
int zero_of(const memory_image *image);
int white_of(const memory_image *image);

/* The least and greatest sample of `count` planes, NaN left out. */
display_range extremes_of(const memory_image *image, int first_plane, int count);

#endif
