/* What the plain versions of the linear and geometry filters, and their suites, share. */
#ifndef FILTERS_PLAIN_IMAGE_H
#define FILTERS_PLAIN_IMAGE_H

#include "support/chains.h"

static inline const imf_image *shape_of(const memory_image *image)
{
    return &image->source.info.shape;
}

/* One plane as floats. */
typedef struct plain_plane {
    int width, height;
    float *samples;
} plain_plane;

plain_plane new_plain_plane(int width, int height);
plain_plane read_plain_plane(const memory_image *image, int plane);

/* Rounds and clamps for an integer image, and frees `from`. */
void store_plain_plane(memory_image *image, int plane, plain_plane from);

static inline int nearest_inside(int at, int length)
{
    return at < 0 ? 0 : at < length ? at : length - 1;
}

/* Outside the plane, the nearest sample inside. */
static inline float *plain_at(plain_plane plane, int x, int y)
{
    return &plane.samples[(size_t)nearest_inside(y, plane.height) * plane.width +
                          nearest_inside(x, plane.width)];
}

/* Swaps x and y, and frees `plane`. */
plain_plane transposed(plain_plane plane);

/* The same noise whenever the size is the same. */
memory_image *noise_image(imf_type type, int width, int height, int colors);

/* Noise of any type, gray or colour. A side is often 1 or tiny, and at most `longest`. One float
 * image in three holds a NaN and an infinity. */
memory_image *random_noise(random_state *r, int longest);

/* A gray image holding `samples` row by row. */
memory_image *image_of(imf_type type, int width, int height, const float *samples);

#endif
