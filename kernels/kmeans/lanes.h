/* A warp holds BATCH values, PER_LANE in each lane: in registers on a GPU, and in an array that
 * the compiler vectorises on the CPU. This file has the loops and reductions over them. */
#ifndef KERNELS_KMEANS_LANES_H
#define KERNELS_KMEANS_LANES_H

#include "common/extremes.h"
#include "common/warp.h"
#include "kmeans.h"

enum { PER_LANE = BATCH / WARP_SIZE };

/* An array stays in registers only if every loop over it is unrolled. */
#if IMF_GPU
#define UNROLL_ON_GPU IMF_UNROLL
#define KEEP_LOOP     _Pragma("unroll 1")
#else
#define UNROLL_ON_GPU
#define KEEP_LOOP _Pragma("GCC unroll 1")
#endif

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_LANE(i)                                                                                \
    UNROLL_ON_GPU                                                                                  \
    for (int i = 0; i < PER_LANE; i++)
#define FOR_AXES(axis, axes)                                                                       \
    IMF_UNROLL                                                                                     \
    for (int axis = 0; axis < AXES; axis++)                                                        \
        if (has_axis(axes, axis))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Returns the place in the batch of this lane's i-th point. */
IMF_FN int place_of(int i)
{
    return i * WARP_SIZE + LANE;
}

/* Floats are added in one order on every device: places GPU_WARP_SIZE apart first, into the partial
 * sums that a warp's lanes would hold, and then those by halves. */
enum { PARTS = GPU_WARP_SIZE / WARP_SIZE };

/* Returns the lowest set bit of a word that has a bit for each partial sum. */
IMF_FN int lowest_part(uint32_t parts)
{
#if IMF_GPU
    return 0;
#else
    return __builtin_ctz(parts);
#endif
}

IMF_FN float warp_fold(float parts[PARTS])
{
#if IMF_GPU
    for (int step = GPU_WARP_SIZE / 2; step; step /= 2)
        parts[0] += __shfl_xor_sync(~0u, parts[0], step);
#else
    IMF_UNROLL
    for (int step = GPU_WARP_SIZE / 2; step; step /= 2)
        for (int part = 0; part < step; part++)
            parts[part] += parts[part + step];
#endif
    return parts[0];
}

IMF_FN float warp_total(const float values[PER_LANE])
{
    float parts[PARTS] = {0};
    UNROLL_ON_GPU
    for (int i = 0; i < PER_LANE; i += PARTS)
        for (int part = 0; part < PARTS; part++)
            parts[part] += values[i + part];
    return warp_fold(parts);
}

/* The least and the greatest of a warp's values, NaN left out. */
IMF_FN void warp_bounds(const float values[PER_LANE], float *low, float *high)
{
    float lows[PARTS], highs[PARTS];
    for (int part = 0; part < PARTS; part++) {
        lows[part] = IMF_FLOAT_MAX;
        highs[part] = -IMF_FLOAT_MAX;
    }
    UNROLL_ON_GPU
    for (int i = 0; i < PER_LANE; i += PARTS) {
        for (int part = 0; part < PARTS; part++) {
            /* Each device's single instruction; they differ only in the sign of a zero. */
            const float v = values[i + part];
            lows[part] = IMF_GPU ? fminf(lows[part], v) : imf_minf(lows[part], v);
            highs[part] = IMF_GPU ? fmaxf(highs[part], v) : imf_maxf(highs[part], v);
        }
    }
    uint32_t least = 0, greatest = 0;
    for (int part = 0; part < PARTS; part++) {
        const uint32_t below = ~ordered_key(lows[part]), above = ordered_key(highs[part]);
        least = below > least ? below : least;
        greatest = above > greatest ? above : greatest;
    }
    *low = ordered_value(~warp_max(least));
    *high = ordered_value(warp_max(greatest));
}

#endif
