/* Masks for the suites of the filters that take one. */
#ifndef FILTERS_MASKS_H
#define FILTERS_MASKS_H

#include "support/images.h"

/* Up to `largest_side` each way: speckle, overlapping discs or a tangle of thin lines. */
memory_image *random_mask(random_state *r, int largest_side);

/* A square in which each pixel is foreground with this probability. */
memory_image *noise_mask(random_state *r, int side, double density);

/* From rows of equal length, each ended by a '|'; '#' is foreground. */
memory_image *drawn_mask(const char *rows);

memory_image *filled_mask(int width, int height);
memory_image *checkerboard_mask(int side);
/* Single pixels at the even columns of the even rows. */
memory_image *dotted_mask(int width, int height);
/* One line a pixel wide, from the top left corner inward. */
memory_image *spiral_mask(int side);

/* Outside the image is background. */
bool is_foreground(const memory_image *mask, int x, int y);
int count_foreground(const memory_image *mask);

static inline int width_of(const memory_image *image)
{
    return image->planes.width;
}

static inline int height_of(const memory_image *image)
{
    return image->planes.height;
}

static inline bool is_inside(const memory_image *image, int x, int y)
{
    return x >= 0 && y >= 0 && x < width_of(image) && y < height_of(image);
}

/* The eight directions, clockwise from up. */
extern const int step_x[8], step_y[8];

/* Zeroed; ends the test on failure. */
void *new_array(size_t count, size_t size);

#endif
