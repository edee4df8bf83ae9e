/* The binary filters as ImageJ defines them, over the whole image and with no care for speed. */
#ifndef FILTERS_PLAIN_BINARY_H
#define FILTERS_PLAIN_BINARY_H

#include "masks.h"

/* In place. Dilates, or else erodes, the pixels within `area`. */
void plain_morphology(memory_image *mask, bool dilates, int iterations, int count, imf_rect area);

memory_image *plain_fill_holes(const memory_image *mask);

/* Row by row; the caller frees them. */
float *plain_distances(const memory_image *mask);
memory_image *plain_distance_map(const memory_image *mask);

memory_image *plain_watershed(const memory_image *mask);

#endif
