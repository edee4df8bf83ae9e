/* A watershed of the distance map, in which each step has one solution. docs/volumes.md gives the
 * rule. A neighbour is a foreground voxel among the 26. */
#ifndef KERNELS_VOLUMES_WATERSHED_H
#define KERNELS_VOLUMES_WATERSHED_H

#include "distance.h"

/* The steps to the 3 x 3 x 3 voxels around one, in raster order. */
enum { STEP_COUNT = 27, OWN_STEP = 13 };

typedef struct neighbor_step {
    int32_t dx, rows, indices;
    int32_t length; /* in units */
} neighbor_step;

/* A voxel's way is the shortest level path to a slope. It is held as ON_A_SLOPE less its length, so
 * that it only grows, from 0 for no path. */
#define ON_A_SLOPE ((uint64_t)FAR_SQUARE)

#endif
