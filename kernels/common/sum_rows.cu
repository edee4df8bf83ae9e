#include "sum_rows.h"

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
            const bool inside = column < area.width && (!masked || IMF_AT(mask, x, y, 0));
            values[i] = inside ? IMF_AT(src, x, y, 0) : IMF_NAN;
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
        rows[row] = sums;
}
