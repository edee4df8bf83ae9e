/* Lets one kernel text be cooperative on a GPU and a plain loop on the CPU.
 *
 * A tile is run by a block that is one row high. The block divides into warps, and a warp into
 * lanes. On the CPU a block is one warp of one lane.
 *
 * Every lane of the warp must call a warp_ function, and every thread of the block a block_ one. */
#ifndef KERNELS_COMMON_WARP_H
#define KERNELS_COMMON_WARP_H

#include <imgfilter/kernel.h>

enum { GPU_WARP_SIZE = 32, WARP_SIZE = IMF_GPU ? GPU_WARP_SIZE : 1 };

#define LANE        (THREAD_INDEX % WARP_SIZE)
#define WARP_INDEX  (THREAD_INDEX / WARP_SIZE)
#define BLOCK_WARPS (BLOCK_SIZE / WARP_SIZE)

/* Shares the indices from 0 to count - 1 among the threads of the block. */
/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define FOR_BLOCK(i, count) for (int i = THREAD_INDEX; i < (count); i += BLOCK_SIZE)

#if IMF_GPU

#define THREAD_INDEX ((int)threadIdx.x)
#define BLOCK_SIZE   ((int)blockDim.x)
#define BLOCK_SHARED __shared__

/* warp_sync and block_sync make what each thread has written visible to the others. */
IMF_FN void warp_sync(void)
{
    __syncwarp();
}

IMF_FN void block_sync(void)
{
    __syncthreads();
}

IMF_FN uint32_t warp_max(uint32_t v)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_max_sync(~0u, v);
#else
    for (int step = GPU_WARP_SIZE / 2; step; step /= 2)
        v = max(v, __shfl_xor_sync(~0u, v, step));
    return v;
#endif
}

IMF_FN uint32_t warp_sum(uint32_t v)
{
#if __CUDA_ARCH__ >= 800
    return __reduce_add_sync(~0u, v);
#else
    for (int step = GPU_WARP_SIZE / 2; step; step /= 2)
        v += __shfl_xor_sync(~0u, v, step);
    return v;
#endif
}

IMF_FN uint64_t warp_max64(uint64_t v)
{
    const uint32_t high = warp_max(v >> 32);
    return (uint64_t)high << 32 | warp_max(v >> 32 == high ? (uint32_t)v : 0);
}

IMF_FN uint64_t block_max64(uint64_t v)
{
    __shared__ uint64_t of_warp[GPU_WARP_SIZE];
    const int lane = THREAD_INDEX % GPU_WARP_SIZE;
    v = warp_max64(v);
    __syncthreads();
    if (lane == 0)
        of_warp[THREAD_INDEX / GPU_WARP_SIZE] = v;
    __syncthreads();
    return warp_max64(lane < BLOCK_SIZE / GPU_WARP_SIZE ? of_warp[lane] : 0);
}

IMF_FN uint32_t warp_value_of(int lane, uint32_t v)
{
    return __shfl_sync(~0u, v, lane);
}

IMF_FN bool warp_any(bool v)
{
    return __any_sync(~0u, v);
}

/* block_any is also a block_sync. */
IMF_FN bool block_any(bool v)
{
    return __syncthreads_or(v);
}

/* Returns the sum of the values of the lanes before this one. */
IMF_FN uint32_t warp_sum_before(uint32_t v)
{
    uint32_t sum = v;
    for (int step = 1; step < GPU_WARP_SIZE; step *= 2) {
        const uint32_t earlier = __shfl_up_sync(~0u, sum, step);
        sum += THREAD_INDEX % GPU_WARP_SIZE >= step ? earlier : 0;
    }
    return sum - v;
}

/* Adds the values of the lanes that `have` one to a list, and returns its new length. */
IMF_FN int warp_append(int32_t *list, int length, bool have, int value)
{
    const uint32_t having = __ballot_sync(~0u, have);
    if (have)
        list[length + __popc(having & ((1u << LANE) - 1))] = value;
    return length + __popc(having);
}

/* Gives each active lane the next place for its byte, in the order of the lanes, and advances
 * `next`, which has a place for each value of a byte. This makes a radix sort stable. */
IMF_FN uint32_t warp_take_place(uint32_t *next, uint32_t byte, bool active)
{
    uint32_t peers = __ballot_sync(~0u, active);
    IMF_UNROLL
    for (int bit = 1; bit < 256; bit *= 2) {
        const uint32_t set = __ballot_sync(~0u, byte & bit);
        peers &= byte & bit ? set : ~set;
    }
    const uint32_t place = next[byte] + __popc(peers & ((1u << LANE) - 1));
    __syncwarp();
    if (peers >> LANE == 1)
        next[byte] = place + 1;
    __syncwarp();
    return place;
}

/* Adds to a word that only this block uses, and returns what the word held. */
IMF_FN uint32_t shared_add(uint32_t *at, uint32_t v)
{
    return atomicAdd(at, v);
}

#else

#define THREAD_INDEX 0
#define BLOCK_SIZE   1
#define BLOCK_SHARED

IMF_FN void warp_sync(void)
{
}

IMF_FN void block_sync(void)
{
}

IMF_FN uint32_t warp_max(uint32_t v)
{
    return v;
}

IMF_FN uint32_t warp_sum(uint32_t v)
{
    return v;
}

IMF_FN uint64_t block_max64(uint64_t v)
{
    return v;
}

IMF_FN uint32_t warp_value_of(int lane, uint32_t v)
{
    (void)lane;
    return v;
}

IMF_FN bool warp_any(bool v)
{
    return v;
}

IMF_FN bool block_any(bool v)
{
    return v;
}

IMF_FN uint32_t warp_sum_before(uint32_t v)
{
    (void)v;
    return 0;
}

IMF_FN int warp_append(int32_t *list, int length, bool have, int value)
{
    if (have)
        list[length++] = value;
    return length;
}

IMF_FN uint32_t warp_take_place(uint32_t *next, uint32_t byte, bool active)
{
    const uint32_t place = next[byte];
    next[byte] += active;
    return place;
}

IMF_FN uint32_t shared_add(uint32_t *at, uint32_t v)
{
    *at += v;
    return *at - v;
}

#endif

/* Replaces each of `count` words by the sum of those before it, and returns the total. This is
 * also a block_sync, before and after. */
IMF_FN uint32_t block_prefix_sums(uint32_t *values, int count)
{
    BLOCK_SHARED uint32_t warp_totals[GPU_WARP_SIZE];
    const int share = (count + BLOCK_SIZE - 1) / BLOCK_SIZE;
    const int first = THREAD_INDEX * share, end = imf_min(first + share, count);
    block_sync();
    uint32_t own = 0, total = 0;
    for (int i = first; i < end; i++)
        own += values[i];
    uint32_t sum = warp_sum_before(own);
    if (LANE == WARP_SIZE - 1)
        warp_totals[WARP_INDEX] = sum + own;
    block_sync();
    for (int warp = 0; warp < BLOCK_WARPS; warp++) {
        sum += warp < WARP_INDEX ? warp_totals[warp] : 0;
        total += warp_totals[warp];
    }
    for (int i = first; i < end; i++) {
        const uint32_t value = values[i];
        values[i] = sum;
        sum += value;
    }
    block_sync();
    return total;
}

#endif
