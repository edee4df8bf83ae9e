/* Lets one kernel text be cooperative on a GPU and a plain loop on the CPU.
 *
 * A team is the threads that run a tile: a GPU block, one row high. It divides into crews, which
 * are its warps, and a crew into lanes. On the CPU a team is one crew of one lane.
 *
 * Every thread of the crew or team must make each call, except for team_add. */
#ifndef KERNELS_TEAM_H
#define KERNELS_TEAM_H

#include <imgfilter/kernel.h>

enum { WARP = 32, CREW_SIZE = IMF_GPU ? WARP : 1 };

#define LANE  (TEAM_RANK % CREW_SIZE)
#define CREW  (TEAM_RANK / CREW_SIZE)
#define CREWS (TEAM_SIZE / CREW_SIZE)

#if IMF_GPU

#define TEAM_RANK   ((int)threadIdx.x)
#define TEAM_SIZE   ((int)blockDim.x)
#define TEAM_SHARED __shared__

/* These make what each thread has written visible to the others. */
IMF_FN void crew_sync(void)
{
    __syncwarp();
}

IMF_FN void team_sync(void)
{
    __syncthreads();
}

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

/* Adds the values of the lanes that `have` one to a list, and returns its new length. */
IMF_FN int crew_append(int32_t *list, int length, bool have, int value)
{
    const uint32_t having = __ballot_sync(~0u, have);
    if (have)
        list[length + __popc(having & ((1u << LANE) - 1))] = value;
    return length + __popc(having);
}

/* To a word in TEAM_SHARED memory; returns what it held. */
IMF_FN uint32_t team_add(uint32_t *at, uint32_t v)
{
    return atomicAdd(at, v);
}

#else

#define TEAM_RANK 0
#define TEAM_SIZE 1
#define TEAM_SHARED

IMF_FN void crew_sync(void)
{
}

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

IMF_FN int crew_append(int32_t *list, int length, bool have, int value)
{
    if (have)
        list[length++] = value;
    return length;
}

IMF_FN uint32_t team_add(uint32_t *at, uint32_t v)
{
    *at += v;
    return *at - v;
}

#endif

#endif
