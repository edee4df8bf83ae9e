/* The exact Euclidean distance to the background, in integers, so that neither the order of the
 * work nor the device can change it. */
#ifndef KERNELS_VOLUMES_DISTANCE_H
#define KERNELS_VOLUMES_DISTANCE_H

#include "voxels.h"

/* Lengths are counted in units of which a voxel's shortest side has this many. */
enum { UNITS_IN_SHORTEST_SIDE = 4096 };

/* Every squared length in the volume is less than this, which stands for no background at all. */
#define FAR_SQUARE ((int64_t)1 << 62)

/* The squares of a voxel's sides, in units. */
typedef struct side_squares {
    int64_t x, y, z;
} side_squares;

/* Returns the square root, rounded down. */
IMF_FN int64_t integer_root(int64_t square)
{
    const int64_t root = (int64_t)sqrt((double)square);
    if (root * root > square)
        return root - 1;
    return (root + 1) * (root + 1) <= square ? root + 1 : root;
}

#endif
