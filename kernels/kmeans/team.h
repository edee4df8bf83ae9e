/* Lets one kernel text be cooperative on a GPU and a plain vectorised loop on the CPU.
 *
 * A team is the threads that run a tile: a GPU block. A crew is the threads that hold one batch of
 * points between them, HELD each: a warp. On the CPU both are a single thread. */
#ifndef KERNELS_KMEANS_TEAM_H
#define KERNELS_KMEANS_TEAM_H

#include "extremes/extremes.h"
#include "kmeans.h"

enum { WARP = 32 };

#if IMF_GPU

enum { CREW_SIZE = WARP };
#define TEAM_RANK   ((int)threadIdx.x)
#define TEAM_SIZE   ((int)blockDim.x)
#define TEAM_SHARED __shared__
#define UNROLL_HELD IMF_UNROLL
#define KEEP_LOOP   _Pragma("unroll 1")

IMF_FN void team_sync(void)
{
    __syncthreads();
}

/* Every thread of the crew, or of the team, must call these. */

IMF_FN uint32_t crew_max(uint32_t v)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(~0u, v);
#else
    for (int step = WARP / 2; step; step /= 2)
        v = max(v, __shfl_xor_sync(~0u, v, step));
    return v;
#endif
}

IMF_FN uint64_t crew_max64(uint64_t v)
{
    const uint32_t high = crew_max(v >> 32);
    return (uint64_t)high << 32 | crew_max(v >> 32 == high ? (uint32_t)v : 0);
}

IMF_FN uint64_t team_max64(uint64_t v)
{
    __shared__ uint64_t of_crew[WARP];
    const int lane = TEAM_RANK % WARP;
    v = crew_max64(v);
    __syncthreads();
    if (lane == 0)
        of_crew[TEAM_RANK / WARP] = v;
    __syncthreads();
    return crew_max64(lane < TEAM_SIZE / WARP ? of_crew[lane] : 0);
}

IMF_FN bool crew_any(bool v)
{
    return __any_sync(~0u, v);
}

/* Over the lanes before this one. */
IMF_FN uint32_t crew_sum_before(uint32_t v)
{
    uint32_t sum = v;
    for (int step = 1; step < WARP; step *= 2) {
        const uint32_t earlier = __shfl_up_sync(~0u, sum, step);
        sum += TEAM_RANK % WARP >= step ? earlier : 0;
    }
    return sum - v;
}

/* To a word in TEAM_SHARED memory. */
IMF_FN void team_add(uint32_t *at, uint32_t v)
{
    atomicAdd(at, v);
}

#else

enum { CREW_SIZE = 1 };
#define TEAM_RANK 0
#define TEAM_SIZE 1
#define TEAM_SHARED
#define UNROLL_HELD
#define KEEP_LOOP _Pragma("GCC unroll 1")

IMF_FN void team_sync(void)
{
}

IMF_FN uint32_t crew_max(uint32_t v)
{
    return v;
}

IMF_FN uint64_t team_max64(uint64_t v)
{
    return v;
}

IMF_FN bool crew_any(bool v)
{
    return v;
}

IMF_FN uint32_t crew_sum_before(uint32_t v)
{
    (void)v;
    return 0;
}

IMF_FN void team_add(uint32_t *at, uint32_t v)
{
    *at += v;
}

#endif

enum { HELD = BATCH / CREW_SIZE };

#define LANE  (TEAM_RANK % CREW_SIZE)
#define CREW  (TEAM_RANK / CREW_SIZE)
#define CREWS (TEAM_SIZE / CREW_SIZE)

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_HELD(i)                                                                                \
    UNROLL_HELD                                                                                    \
    for (int i = 0; i < HELD; i++)
#define FOR_TEAM(i, count) for (int i = TEAM_RANK; i < (count); i += TEAM_SIZE)
#define FOR_AXES(axis, axes)                                                                       \
    IMF_UNROLL                                                                                     \
    for (int axis = 0; axis < AXES; axis++)                                                        \
        if (has_axis(axes, axis))
/* NOLINTEND(bugprone-macro-parentheses) */

/* Where in its batch this thread's i-th point is. */
IMF_FN int place_of(int i)
{
    return i * CREW_SIZE + LANE;
}

/* Floats are added in one order on every device: places WARP apart first, into the partial sums
 * that a warp's lanes would hold, and then those by halves. */
enum { PARTS = WARP / CREW_SIZE };

/* The lowest bit set in a word that has one for each part. */
IMF_FN int lowest_part(uint32_t parts)
{
#if IMF_GPU
    return 0;
#else
    return __builtin_ctz(parts);
#endif
}

IMF_FN float crew_fold(float parts[PARTS])
{
#if IMF_GPU
    for (int step = WARP / 2; step; step /= 2)
        parts[0] += __shfl_xor_sync(~0u, parts[0], step);
#else
    IMF_UNROLL
    for (int step = WARP / 2; step; step /= 2)
        for (int part = 0; part < step; part++)
            parts[part] += parts[part + step];
#endif
    return parts[0];
}

IMF_FN float crew_total(const float values[HELD])
{
    float parts[PARTS] = {0};
    UNROLL_HELD
    for (int i = 0; i < HELD; i += PARTS)
        for (int part = 0; part < PARTS; part++)
            parts[part] += values[i + part];
    return crew_fold(parts);
}

/* The least and the greatest of a crew's values, NaN left out. */
IMF_FN void crew_bounds(const float values[HELD], float *low, float *high)
{
    float lows[PARTS], highs[PARTS];
    for (int part = 0; part < PARTS; part++) {
        lows[part] = IMF_FLOAT_MAX;
        highs[part] = -IMF_FLOAT_MAX;
    }
    UNROLL_HELD
    for (int i = 0; i < HELD; i += PARTS) {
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
    *low = ordered_value(~crew_max(least));
    *high = ordered_value(crew_max(greatest));
}

#endif
