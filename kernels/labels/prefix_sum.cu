/* A thread to each value: sums within the warps, and then over the warps' totals. */
#include "prefix_sum.h"

#include "team/team.h"

IMF_TUNED_KERNEL(SUM_WITHIN_CHUNKS)
{
    __shared__ uint32_t warp_totals[WARP];
    const int at = tile.x0 + TEAM_RANK;
    const uint32_t value = at < tile.x1 ? values[at] : 0;
    uint32_t sum = crew_sum_before(value);
    if (LANE == WARP - 1)
        warp_totals[CREW] = sum + value;
    __syncthreads();
    sum += __shfl_sync(~0u, crew_sum_before(warp_totals[LANE]), CREW);
    if (at < tile.x1)
        values[at] = sum;
    if (at == tile.x1 - 1)
        totals[tile.x0 / PREFIX_SUM_CHUNK] = sum + value;
}
