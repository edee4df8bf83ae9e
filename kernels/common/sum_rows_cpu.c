#include "sum_rows.h"

IMF_FN sample_sums sum_row(const float *samples, const uint8_t *inside, int width)
{
    int count[SUM_LANES] = {0};
    double sum[SUM_LANES] = {0}, squares[SUM_LANES] = {0};
    float low[SUM_LANES], high[SUM_LANES];
    for (int lane = 0; lane < SUM_LANES; lane++) {
        low[lane] = IMF_INFINITY;
        high[lane] = -IMF_INFINITY;
    }
    for (int x = 0, length = 0; x < width; x += length) {
        length = imf_min(width - x, SUM_LANES);
        const float *values = samples + x;
        float padded[SUM_LANES];
        if (inside || length < SUM_LANES) {
            for (int lane = 0; lane < SUM_LANES; lane++)
                padded[lane] =
                    lane < length && (!inside || inside[x + lane]) ? values[lane] : IMF_NAN;
            values = padded;
        }
        for (int lane = 0; lane < SUM_LANES; lane++)
            add_to_lane(values[lane], &count[lane], &sum[lane], &squares[lane], &low[lane],
                        &high[lane]);
    }

    sample_sums lanes[SUM_LANES];
    for (int lane = 0; lane < SUM_LANES; lane++)
        lanes[lane] = (sample_sums){count[lane], sum[lane], squares[lane], low[lane], high[lane]};
    for (int half = SUM_LANES / 2; half; half /= 2)
        for (int lane = 0; lane < half; lane++)
            lanes[lane] = add_sums(lanes[lane], lanes[lane + half]);
    return lanes[0];
}

IMF_TUNED_KERNEL(SUM_ROWS)
{
    for (int row = tile.y0; row < tile.y1; row++) {
        const int y = area.y + row;
        rows[row] = sum_row(&IMF_AT(src, area.x, y, 0), masked ? &IMF_AT(mask, area.x, y, 0) : NULL,
                            area.width);
    }
}
