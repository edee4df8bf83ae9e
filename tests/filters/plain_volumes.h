/* The filters on volumes with no regard for speed. Each takes one gray volume, and returns a new
 * image. Arrays of three are for x, y and z. */
#ifndef FILTERS_PLAIN_VOLUMES_H
#define FILTERS_PLAIN_VOLUMES_H

#include "plain_image.h"

memory_image *new_volume(imf_type type, int width, int height, int depth);

/* `name` is median, mean, min, max or variance. */
memory_image *plain_rank_3d(const memory_image *in, const char *name, const double radii[3]);
memory_image *plain_gaussian_3d(const memory_image *in, const double sigmas[3]);

memory_image *plain_labels_3d(const memory_image *mask, int connectivity);
memory_image *plain_fill_holes_3d(const memory_image *mask);

/* These take the voxel's sides from the mask. */
memory_image *plain_distance_map_3d(const memory_image *mask);
memory_image *plain_watershed_3d(const memory_image *mask, double tolerance);

#endif
