/* A thread to each value: sums within the warps, and then over the warps' totals. */
#include "prefix_sum.h"

#include "warp.h"

IMF_TUNED_KERNEL(SUM_WITHIN_CHUNKS)
{
    __shared__ uint32_t warp_totals[GPU_WARP_SIZE];
    const int at = tile.x0 + THREAD_INDEX;
    const uint32_t value = at < tile.x1 ? values[at] : 0;
    uint32_t sum = warp_sum_before(value);
    if (LANE == GPU_WARP_SIZE - 1)
        warp_totals[WARP_INDEX] = sum + value;
    __syncthreads();
    sum += __shfl_sync(~0u, warp_sum_before(warp_totals[LANE]), WARP_INDEX);
    if (at < tile.x1)
        values[at] = sum;
    if (at == tile.x1 - 1)
        totals[tile.x0 / PREFIX_SUM_CHUNK] = sum + value;
}
