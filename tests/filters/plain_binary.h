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

memory_image *plain_skeletonize(const memory_image *mask);
memory_image *plain_expand_labels(const memory_image *labels, double distance, bool ring);

memory_image *plain_watershed(const memory_image *mask);
memory_image *plain_ultimate_points(const memory_image *mask); /* gray32 */

/* The caller frees the image and the points. */
typedef struct plain_maxima {
    memory_image *summits;
    int *points, count; /* y * width + x, in the order found */
} plain_maxima;

plain_maxima plain_find_maxima(const memory_image *image, float prominence, bool excludes_edges);

#endif
