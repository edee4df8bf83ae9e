/* A window's histogram, as one warp clips it. Each lane has a run of the bins, which on a GPU it
 * keeps in registers. */
#ifndef KERNELS_INTENSITY_CLAHE_HISTOGRAM_H
#define KERNELS_INTENSITY_CLAHE_HISTOGRAM_H

#include "clahe.h"
#include "common/byte_products.h"
#include "common/warp.h"

IMF_FN int bin_of_level(int level, clahe_window window)
{
    return (int)((float)level / 255 * (float)(window.bins - 1) + 0.5f);
}

IMF_FN imf_rect window_at(imf_src_u8 levels, int x, int y, int reach)
{
    const int left = imf_max(x - reach, 0), top = imf_max(y - reach, 0);
    const imf_rect cut = {left, top, imf_min(x, levels.width - reach - 1) + reach + 1 - left,
                          imf_min(y, levels.height - reach - 1) + reach + 1 - top};
    return cut;
}

IMF_FN int limit_of(clahe_window window, float width, float height)
{
    return imf_trunc(window.slope * width * height / (float)(window.bins - 1) + 0.5f);
}

/* Where clipping leaves `rest` counts over, every so many bins get one more. */
IMF_FN int spread_step(int bins, int rest)
{
    return (bins - 1) / rest;
}

typedef struct lane_bins {
    clahe_window window;
    int first, size; /* of the lane's run */
    int real;        /* how many of the run are bins; the others are padding */
    const uint32_t *spreads;
} lane_bins;

enum { MOST_LANE_BINS = CLAHE_MAX_BINS / WARP_SIZE };

/* `padded` is padded_bins, as a constant. `spreads` is from clahe_spreads. */
IMF_FN lane_bins lane_bins_of(clahe_window window, int padded, const uint32_t *spreads)
{
    const int bins = window.bins, size = IMF_GPU ? padded / WARP_SIZE : bins;
    const lane_bins lane = {window, LANE * size, size, imf_clamp(bins - LANE * size, 0, size),
                            spreads};
    return lane;
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#if IMF_GPU
#define FOR_LANE_BINS(i, lane)                                                                     \
    IMF_UNROLL                                                                                     \
    for (int i = 0; i < (lane).size; i++)
#else
#define FOR_LANE_BINS(i, lane)                                                                     \
    IMF_INDEPENDENT                                                                                \
    for (int i = 0; i < (lane).size; i++)
#endif
/* NOLINTEND(bugprone-macro-parentheses) */

/* The lane's run of a histogram in scratch, which a GPU moves four bins at a time. */
IMF_FN uint32_t *run_in(uint32_t *counts, lane_bins lane)
{
    return (uint32_t *)__builtin_assume_aligned(counts + lane.first, 16);
}

/* Returns how many of the lane's bins got one more. */
IMF_FN int spread_rest(int *run, lane_bins lane, int rest)
{
#if IMF_GPU
    const uint32_t bits = __ldg(&lane.spreads[rest * WARP_SIZE + LANE]);
    FOR_LANE_BINS (i, lane)
        run[i] = (int)add_byte_products(bits >> i / 4 & 0x01010101, 1u << i % 4 * 8, run[i]);
    return __popc(bits);
#else
    int count = 0;
    if (rest)
        for (int step = spread_step(lane.size, rest), i = step / 2; i < lane.size;
             i += step, count++)
            run[i]++;
    return count;
#endif
}

/* Cuts the bins off at `limit`, and spreads the excess over all of them. That is repeated until the
 * excess stays the same. It does, since a round either raises a bin that is under the limit or
 * leaves no less excess than it found. Returns the sum of the lane's bins.
 *
 * Padding is made full, so that it takes up nothing, and `limit` must not pass the pixels' count.
 */
IMF_FN uint32_t clip_bins(int *run, lane_bins lane, int limit)
{
    uint32_t held = 0, each = 0;
    FOR_LANE_BINS (i, lane) {
        run[i] = IMF_GPU && i >= lane.real ? limit : run[i];
        held += run[i];
    }
    for (uint32_t before = 0;;) {
        uint32_t kept = 0;
        FOR_LANE_BINS (i, lane) {
            run[i] = imf_min(run[i] + (int)each, limit);
            kept += run[i];
        }
        const uint32_t excess = warp_sum(held - kept);
        each =
            (uint32_t)((uint64_t)excess * lane.window.per_bin >> 32) >> lane.window.per_bin_shift;
        const int rest = (int)(excess - each * lane.window.bins);
        held = kept + each * lane.real + spread_rest(run, lane, rest);
        if (excess == before || excess == 0)
            break;
        before = excess;
    }
    FOR_LANE_BINS (i, lane)
        run[i] += (int)each;
    return held - (lane.size - lane.real) * limit;
}

/* The curve begins to rise after the first count that is not 0. */
IMF_FN int first_count(const int *run, lane_bins lane)
{
#if IMF_GPU
    enum { COUNT_BITS = 25 };
    uint32_t first = warp_value_of(0, run[0]);
    if (first)
        return (int)first;
    FOR_LANE_BINS (i, lane)
        first = first ? first : run[i];
    const uint32_t ranked = first ? (WARP_SIZE - LANE) << COUNT_BITS | first : 0;
    return (int)(warp_max(ranked) & ((1 << COUNT_BITS) - 1));
#else
    int first = 0;
    for (int i = 0; i < lane.size && !first; i++)
        first = run[i];
    return first;
#endif
}

/* Turns the histogram of a window of `pixels` into its running sums, for share_in. */
IMF_FN void sum_clipped(uint32_t *counts, lane_bins lane, int limit, int pixels)
{
    uint32_t *own = run_in(counts, lane);
    int run[MOST_LANE_BINS];
    FOR_LANE_BINS (i, lane)
        run[i] = (int)own[i];
    uint32_t sum = warp_sum_before(clip_bins(run, lane, imf_min(limit, pixels)));
    sum -= first_count(run, lane);
    FOR_LANE_BINS (i, lane)
        own[i] = sum += run[i];
}

IMF_FN float share_in(const uint32_t *sums, int bins, int bin)
{
    return (float)(int)sums[bin] / (float)(int)sums[bins - 1];
}

/* The grid's windows all have the limit of a whole one. */
IMF_FN int limit_in_grid(clahe_window window)
{
    const float side = (float)(2 * window.reach + 1);
    return limit_of(window, side, side);
}

IMF_FN imf_rect window_in_grid(imf_src_u8 levels, clahe_grid grid, int column, int row)
{
    return window_at(levels, grid_point(grid.across, column), grid_point(grid.down, row),
                     grid.window.reach);
}

#endif
