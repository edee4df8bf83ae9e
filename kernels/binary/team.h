/* The threads that work on one object together: a warp on a GPU, and one thread on the CPU.
 * All members make each of these calls together, except team_take_number. */
#ifndef KERNELS_BINARY_TEAM_H
#define KERNELS_BINARY_TEAM_H

#include <imgfilter/kernel.h>

#if IMF_GPU

enum { TEAM_SIZE = 32 };

IMF_FN int team_member(void)
{
    return threadIdx.x;
}

/* Makes what each has written visible to the others. */
IMF_FN void team_sync(void)
{
    __syncwarp();
}

IMF_FN bool team_any(bool vote)
{
    return __any_sync(~0u, vote);
}

IMF_FN int team_max(int value)
{
    for (int step = 16; step; step /= 2)
        value = max(value, __shfl_xor_sync(~0u, value, step));
    return value;
}

/* Adds the values of the members that `have` one to a list, and returns its new length. */
IMF_FN int team_append(int32_t *list, int length, bool have, int value)
{
    const uint32_t having = __ballot_sync(~0u, have);
    if (have)
        list[length + __popc(having & ((1u << threadIdx.x) - 1))] = value;
    return length + __popc(having);
}

IMF_FN int team_take_number(int32_t *counter)
{
    return atomicAdd(counter, 1);
}

#else

enum { TEAM_SIZE = 1 };

IMF_FN int team_member(void)
{
    return 0;
}

IMF_FN void team_sync(void)
{
}

IMF_FN bool team_any(bool vote)
{
    return vote;
}

IMF_FN int team_max(int value)
{
    return value;
}

IMF_FN int team_append(int32_t *list, int length, bool have, int value)
{
    if (have)
        list[length++] = value;
    return length;
}

IMF_FN int team_take_number(int32_t *counter)
{
    return (*counter)++;
}

#endif

#endif
