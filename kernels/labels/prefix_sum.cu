#include "prefix_sum.h"

IMF_FN uint32_t sum_of_earlier_lanes(uint32_t value)
{
    uint32_t sum = value;
    for (unsigned step = 1; step < 32; step *= 2) {
        const uint32_t earlier = __shfl_up_sync(~0u, sum, step);
        sum += threadIdx.x >= step ? earlier : 0;
    }
    return sum - value;
}

IMF_TUNED_KERNEL(SUM_WITHIN_CHUNKS)
{
    __shared__ uint32_t warp_totals[32];
    const int at = tile.x0 + threadIdx.y * 32 + threadIdx.x;
    const uint32_t value = at < tile.x1 ? values[at] : 0;
    uint32_t sum = sum_of_earlier_lanes(value);
    if (threadIdx.x == 31)
        warp_totals[threadIdx.y] = sum + value;
    __syncthreads();
    sum += __shfl_sync(~0u, sum_of_earlier_lanes(warp_totals[threadIdx.x]), threadIdx.y);
    if (at < tile.x1)
        values[at] = sum;
    if (at == tile.x1 - 1)
        totals[tile.x0 / PREFIX_SUM_CHUNK] = sum + value;
}
