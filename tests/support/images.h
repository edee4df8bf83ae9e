/* Making and comparing images in memory. Each ends the test if it fails. */
#ifndef SUPPORT_IMAGES_H
#define SUPPORT_IMAGES_H

#include "image/memory_image.h"
#include "support/suite.h"

memory_image *new_image(imf_type type, int width, int height, int colors);
memory_image *load_image(const char *path);

/* Noise in every plane: over an integer type's whole range, or from -100 to 1000. */
void fill_with_noise(memory_image *image, random_state *r);

/* Planes run through the slices, each slice's alpha after its colours. Values are not rounded. */
float sample_at(const memory_image *image, int x, int y, int plane);
void set_sample(memory_image *image, int x, int y, int plane, float value);

/* The same type, size, stack dimensions and bits. `what` begins the message. */
void assert_same_image(const memory_image *actual, const memory_image *expected, const char *what);

/* Likewise, but -0 equals 0, any NaN equals any other, and samples may differ by `steps`: whole
 * numbers in an integer image, units in the last place in a float one. */
void assert_close_image(const memory_image *actual, const memory_image *expected, int steps,
                        const char *what);

#endif
