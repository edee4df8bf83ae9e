#include "region_gpu.h"
#include "sum_rows.h"
#include "warp.h"

IMF_TUNED_KERNEL(SUM_ROWS)
{
    const int row = tile.y0 + threadIdx.y, y = area.y + row;
    if (row >= tile.y1)
        return;

    constexpr int LOADS = 8;
    int count = 0;
    double sum = 0, squares = 0;
    float low = IMF_INFINITY, high = -IMF_INFINITY;
    for (int64_t first = threadIdx.x; first < area.width; first += LOADS * SUM_LANES) {
        float values[LOADS];
        IMF_UNROLL
        for (int i = 0; i < LOADS; i++) {
            const int64_t column = first + i * SUM_LANES, x = area.x + column;
            const bool inside = column < area.width && (!masked || IMF_AT(mask, x, y, tile.z));
            values[i] = inside ? IMF_AT(src, x, y, tile.z) : IMF_NAN;
        }
        IMF_UNROLL
        for (int i = 0; i < LOADS; i++)
            add_to_lane(values[i], &count, &sum, &squares, &low, &high);
    }

    sample_sums sums = {(double)count, sum, squares, low, high};
    for (int half = SUM_LANES / 2; half; half /= 2) {
        const auto upper = [&](double v) { return __shfl_down_sync(~0u, v, half); };
        sums = add_sums(sums, {upper(sums.count), upper(sums.sum), upper(sums.squares),
                               upper(sums.low), upper(sums.high)});
    }
    if (threadIdx.x == 0)
        rows[(int64_t)tile.z * area.height + row] = sums;
}

/* A tile's 2^14 samples add up within a word, and so do the halves of their squares. */
IMF_TUNED_KERNEL(SUM_WHOLE_NUMBERS)
{
    enum { COUNT, SUM, LOW_HALVES, HIGH_HALVES, LEAST_INVERTED, GREATEST, TOTALS };
    __shared__ uint32_t of_block[TOTALS];
    if (src.type == IMF_F32)
        return;
    if (threadIdx.y == 0 && threadIdx.x < TOTALS)
        of_block[threadIdx.x] = 0;
    __syncthreads();

    mask.data = masked ? IMF_ROW(mask, 0, tile.z) : nullptr;
    uint32_t own[TOTALS] = {};
    take_selected(tile, src, mask, tile.z, [&](uint32_t raw) {
        own[COUNT]++;
        own[SUM] += raw;
        own[LOW_HALVES] += raw * raw & 0xffff;
        own[HIGH_HALVES] += raw * raw >> 16;
        own[LEAST_INVERTED] = max(own[LEAST_INVERTED], ~raw);
        own[GREATEST] = max(own[GREATEST], raw);
    });
    IMF_UNROLL
    for (int i = 0; i < TOTALS; i++) {
        const uint32_t of_warp = i < LEAST_INVERTED ? warp_sum(own[i]) : warp_max(own[i]);
        if (threadIdx.x == 0 && i < LEAST_INVERTED)
            atomicAdd(&of_block[i], of_warp);
        else if (threadIdx.x == 0)
            atomicMax(&of_block[i], of_warp);
    }
    __syncthreads();

    if (threadIdx.x > 0 || threadIdx.y > 0)
        return;
    whole_sums *of_plane = &sums[tile.z];
    imf_atomic_add64(&of_plane->count, of_block[COUNT]);
    imf_atomic_add64(&of_plane->sum, of_block[SUM]);
    imf_atomic_add64(&of_plane->squares,
                     ((uint64_t)of_block[HIGH_HALVES] << 16) + of_block[LOW_HALVES]);
    extremes_merge(of_plane->keys, (float)~of_block[LEAST_INVERTED], (float)of_block[GREATEST]);
}
