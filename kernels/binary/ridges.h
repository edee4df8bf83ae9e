/* The heights of a terrain whose values are distances. Outside it, their bits are all ones. */
#ifndef KERNELS_BINARY_RIDGES_H
#define KERNELS_BINARY_RIDGES_H

#include "distance.h"

IMF_FN float distance_at(const float *distances, int at)
{
    return imf_float_from_bits(imf_max((int32_t)imf_float_bits(distances[at]), 0));
}

/* On a ridge the true distance peaks between the pixels' centres; this estimates how high. */
IMF_FN float peak_height(const float *distances, int at, int width)
{
    const float distance = distances[at];
    float height = distance + 0.5f * ROOT_TWO;
    bool on_ridge = false;
    IMF_UNROLL
    for (int direction = 0; direction < 4; direction++) {
        const float ahead = distance_at(distances, neighbor_of(at, direction, width));
        const float behind = distance_at(distances, neighbor_of(at, opposite(direction), width));
        const bool is_ridge = distance >= imf_maxf(ahead, behind);
        /* Off a ridge this is the lesser of the two, with no branch for the CPU to mispredict. */
        const float lesser = imf_minf(ahead, behind), greater = imf_maxf(ahead, behind);
        const float base = (lesser + imf_maxf(lesser, greater * is_ridge)) / 2;
        height = imf_minf(height, base + (direction % 2 ? ROOT_TWO : 1));
        on_ridge |= is_ridge;
    }
    return on_ridge ? height : distance;
}

#endif
