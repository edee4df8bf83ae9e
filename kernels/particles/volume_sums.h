/* What is summed over the voxels of each object in a volume, in the manner of sums.h. */
#ifndef KERNELS_PARTICLES_VOLUME_SUMS_H
#define KERNELS_PARTICLES_VOLUME_SUMS_H

#include "sums.h"

/* Each array is for x, y and z. */
typedef struct volume_sums {
    uint64_t sum[3];
    uint32_t not_least[3], end[3]; /* the ends lie just outside */
    uint32_t voxels;
} volume_sums;

#endif
