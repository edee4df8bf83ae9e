/* A warp slides its histograms down a strip of a few columns. Only the first column's window is
 * counted. Each other column has its difference from the one before, which is two columns of pixels
 * whatever the window's width. */
#include "clahe_histogram.h"

/* The first column's histogram is `came` less `went`. A GPU adds 1 to a bin for many lanes at once,
 * but would subtract for one lane at a time. */
typedef struct strip_counts {
    uint32_t *came, *went;
    uint32_t *changes; /* a histogram for each later column */
    int padded;
    const uint16_t *bin_of;
} strip_counts;

/* Counts row y of the strip's windows in, with a `change` of 1, or out, with -1. */
IMF_FN void count_row(strip_counts counts, imf_src_u8 levels, imf_rect strip, int reach, int y,
                      int z, int change)
{
    const uint8_t *row = IMF_ROW(levels, y, z);
    const imf_rect first = window_at(levels, strip.x, y, reach);
    uint32_t *bins = change > 0 ? counts.came : counts.went;
    for (int x = LANE; x < first.width; x += WARP_SIZE)
        shared_add(&bins[counts.bin_of[IMF_LOAD_(row + first.x + x)]], 1);
    for (int i = LANE; i < 2 * (strip.width - 1); i += WARP_SIZE) {
        const int from = strip.x + i / 2;
        const int64_t x = i % 2 ? (int64_t)from + reach + 1 : from - reach;
        if (x >= 0 && x < levels.width)
            shared_add(&counts.changes[i / 2 * counts.padded + counts.bin_of[IMF_LOAD_(row + x)]],
                       i % 2 ? change : -change);
    }
}

/* A pixel's place on the curve of its window is `up_to` out of `all`. */
typedef struct pixel_share {
    int limit, bin;
    int up_to, all;
} pixel_share;

IMF_FN pixel_share start_share(strip_counts counts, imf_src_u8 levels, int x, int y, int z,
                               clahe_window window)
{
    const imf_rect area = window_at(levels, x, y, window.reach);
    const int pixels = area.width * area.height;
    const pixel_share share = {imf_min(limit_of(window, (float)pixels, 1), pixels),
                               counts.bin_of[IMF_LOAD_(&IMF_AT(levels, x, y, z))], 0, 0};
    return share;
}

/* Finds the share of the lane numbered `owner`. */
IMF_FN void find_share(pixel_share *share, int owner, const int *whole, lane_bins lane)
{
    int run[MOST_LANE_BINS];
    FOR_LANE_BINS (i, lane)
        run[i] = whole[i];
    const uint32_t all = warp_sum(clip_bins(run, lane, (int)warp_value_of(owner, share->limit)));
    const int last = (int)warp_value_of(owner, share->bin) - lane.first;
    uint32_t up_to = 0;
    FOR_LANE_BINS (i, lane)
        up_to += i <= last ? run[i] : 0;
    up_to = warp_sum(up_to);
    const int base = first_count(run, lane);
    if (LANE == owner) {
        share->up_to = (int)up_to - base;
        share->all = (int)all - base;
    }
}

/* What only one lane has to do for a pixel is done for all the row's pixels at once. */
IMF_FN void equalize_row(strip_counts counts, lane_bins lane, imf_src_u8 levels,
                         imf_dst_u8 equalized, imf_rect strip, int y, int z)
{
    const uint32_t *came = run_in(counts.came, lane), *went = run_in(counts.went, lane);
    int whole[MOST_LANE_BINS];
    FOR_LANE_BINS (i, lane)
        whole[i] = (int)(came[i] - went[i]);
    for (int first = 0; first < strip.width; first += WARP_SIZE) {
        const int count = imf_min(strip.width - first, WARP_SIZE);
        const int x = strip.x + first + imf_min(LANE, count - 1);
        pixel_share share = start_share(counts, levels, x, y, z, lane.window);
        for (int owner = 0; owner < count; owner++) {
            if (first + owner > 0) {
                const uint32_t *changes =
                    run_in(counts.changes + (first + owner - 1) * counts.padded, lane);
                FOR_LANE_BINS (i, lane)
                    whole[i] += (int)changes[i];
            }
            find_share(&share, owner, whole, lane);
        }
        if (LANE < count)
            IMF_AT(equalized, x, y, z) = level_of_share((float)share.up_to / (float)share.all);
    }
}

IMF_FN void equalize_strip(strip_counts counts, lane_bins lane, imf_src_u8 levels,
                           imf_dst_u8 equalized, imf_rect strip, int z, clahe_window window)
{
    for (int i = LANE; i < (strip.width + 1) * counts.padded; i += WARP_SIZE)
        counts.came[i] = 0;
    int top = imf_max(strip.y - window.reach, 0), bottom = top; /* of the rows counted */
    for (int y = strip.y; y < strip.y + strip.height; y++) {
        const imf_rect area = window_at(levels, strip.x, y, window.reach);
        warp_sync();
        for (; top < area.y; top++)
            count_row(counts, levels, strip, window.reach, top, z, -1);
        for (; bottom < area.y + area.height; bottom++)
            count_row(counts, levels, strip, window.reach, bottom, z, 1);
        warp_sync();
        equalize_row(counts, lane, levels, equalized, strip, y, z);
    }
}

IMF_FN void equalize_strips(imf_tile tile, imf_src_u8 levels, imf_dst_u8 equalized,
                            const uint32_t *spreads, clahe_window window, pixel_strips strips,
                            int padded)
{
    BLOCK_SHARED uint16_t bin_of[CLAHE_LEVELS];
    FOR_BLOCK (level, CLAHE_LEVELS)
        bin_of[level] = (uint16_t)bin_of_level(level, window);
    block_sync();

    uint32_t *own = (uint32_t *)tile.scratch + WARP_INDEX * (strips.columns + 1) * padded;
    const strip_counts counts = {own, own + padded, own + 2 * padded, padded, bin_of};
    const lane_bins lane = lane_bins_of(window, padded, spreads);
    for (int j = tile.y0; j < tile.y1; j++) {
        for (int i = tile.x0 + WARP_INDEX; i < tile.x1; i += BLOCK_WARPS) {
            const int x = i * strips.columns, y = j * strips.rows;
            const imf_rect strip = {strips.area.x + x, strips.area.y + y,
                                    imf_min(strips.columns, strips.area.width - x),
                                    imf_min(strips.rows, strips.area.height - y)};
            equalize_strip(counts, lane, levels, equalized, strip, tile.z, window);
        }
    }
}

IMF_TUNED_KERNEL(CLAHE_EACH_PIXEL(clahe_each_pixel))
{
    equalize_strips(tile, levels, equalized, spreads, window, strips, CLAHE_LEVELS);
}

IMF_TUNED_KERNEL(CLAHE_EACH_PIXEL(clahe_each_pixel_many_bins))
{
    equalize_strips(tile, levels, equalized, spreads, window, strips, CLAHE_MAX_BINS);
}
