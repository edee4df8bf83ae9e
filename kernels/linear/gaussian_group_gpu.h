/* Shrinking a line on the GPU, in either direction. */
#ifndef KERNELS_LINEAR_GAUSSIAN_GROUP_GPU_H
#define KERNELS_LINEAR_GAUSSIAN_GROUP_GPU_H

#include "gaussian.h"

/* The sums of a group in its three roles. */
struct group_sums {
    float first = GAUSSIAN_EMPTY_SUM, second = GAUSSIAN_EMPTY_SUM, third = GAUSSIAN_EMPTY_SUM;

    __device__ __forceinline__ void add(float pixel, float4 weights)
    {
        first += pixel * weights.x;
        second += pixel * weights.y;
        third += pixel * weights.z;
    }
};

#endif
