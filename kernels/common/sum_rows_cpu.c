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
        rows[(int64_t)tile.z * area.height + row] =
            sum_row(&IMF_AT(src, area.x, y, tile.z),
                    masked ? &IMF_AT(mask, area.x, y, tile.z) : NULL, area.width);
    }
}

IMF_FN void sum_tile(imf_tile tile, imf_src src, imf_src_u8 mask, bool is_masked, whole_sums *sums)
{
    enum { PIECE = 1 << 16 }; /* as many halves of a square as a word can add */
    uint64_t count = 0, sum = 0, squares = 0;
    uint16_t low = UINT16_MAX, high = 0;
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int first = tile.x0, end = 0; first < tile.x1; first = end) {
            end = first + imf_min(tile.x1 - first, PIECE);
            uint32_t inside = 0, piece = 0, upper_halves = 0, wrapped_squares = 0;
            for (int x = first; x < end; x++) {
                const uint16_t keep = !is_masked || IMF_AT(mask, x, y, tile.z) ? UINT16_MAX : 0;
                const uint16_t v = (uint16_t)imf_get_raw(src, x, y, tile.z) & keep;
                const uint16_t raised = v | (uint16_t)~keep;
                const uint32_t square = (uint32_t)v * v;
                inside += keep & 1;
                piece += v;
                upper_halves += square >> 16;
                wrapped_squares += square;
                low = raised < low ? raised : low;
                high = v > high ? v : high;
            }
            count += is_masked ? inside : (uint32_t)(end - first);
            sum += piece;
            squares += ((uint64_t)upper_halves << 16) + (wrapped_squares - (upper_halves << 16));
        }
    }
    imf_atomic_add64(&sums->count, count);
    imf_atomic_add64(&sums->sum, sum);
    imf_atomic_add64(&sums->squares, squares);
    extremes_merge(sums->keys, low, high);
}

IMF_TUNED_KERNEL(SUM_WHOLE_NUMBERS)
{
    if (src.type == IMF_F32)
        return;
    if (masked)
        sum_tile(tile, src, mask, true, &sums[tile.z]);
    else
        sum_tile(tile, src, mask, false, &sums[tile.z]);
}
