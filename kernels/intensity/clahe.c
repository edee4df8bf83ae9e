#include "clahe.h"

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

/* For one warp: cuts `counts` off at `limit`, and spreads the excess over all bins of `clipped`,
 * which may be the same array. That is repeated until the excess stays the same. It does, since
 * a round either raises a bin that is under the limit or leaves no less excess than it found. */
IMF_FN void clip_histogram(uint32_t *clipped, const uint32_t *counts, int bins, int limit)
{
    for (int before = 0;; counts = clipped) {
        int own = 0;
        for (int bin = LANE; bin < bins; bin += WARP_SIZE)
            own += imf_max((int)counts[bin] - limit, 0);
        const int excess = (int)warp_sum(own), each = excess / bins, rest = excess % bins;
        IMF_INDEPENDENT
        for (int bin = LANE; bin < bins; bin += WARP_SIZE)
            clipped[bin] = imf_min((int)counts[bin], limit) + each;
        warp_sync();
        if (rest) {
            const int step = (bins - 1) / rest;
            for (int bin = step / 2 + LANE * step; bin < bins; bin += WARP_SIZE * step)
                clipped[bin]++;
        }
        warp_sync();
        if (excess == before)
            return;
        before = excess;
    }
}

/* For one warp. The curve begins to rise after this bin's count. */
IMF_FN int first_count(const uint32_t *counts, int bins)
{
    int from_end = 1;
    for (int bin = LANE; bin < bins; bin += WARP_SIZE)
        from_end = imf_max(from_end, counts[bin] ? bins - bin : 1);
    return (int)counts[bins - warp_max(from_end)];
}

/* A GPU's lane loads from several rows before it counts any, to have the loads in flight at once.
 */
IMF_FN void count_levels(uint32_t *of_level, imf_src_u8 levels, imf_rect area, int z)
{
    enum { ROWS = IMF_GPU ? 8 : 1 };
    for (int top = WARP_INDEX * ROWS; top < area.height; top += BLOCK_WARPS * ROWS) {
        for (int x = LANE; x < area.width; x += WARP_SIZE) {
            int loaded[ROWS];
            IMF_UNROLL
            for (int i = 0; i < ROWS; i++) {
                const int y = imf_min(top + i, area.height - 1);
                loaded[i] = IMF_LOAD_(&IMF_AT(levels, area.x + x, area.y + y, z));
            }
            IMF_UNROLL
            for (int i = 0; i < ROWS; i++)
                if (top + i < area.height)
                    shared_add(&of_level[loaded[i]], 1);
        }
    }
}

IMF_FN void make_curve(float *curve, imf_src_u8 levels, imf_rect area, int z, clahe_window window)
{
    BLOCK_SHARED uint32_t of_level[CLAHE_LEVELS], counts[CLAHE_MAX_BINS + 1];
    BLOCK_SHARED int base;
    FOR_BLOCK (level, CLAHE_LEVELS)
        of_level[level] = 0;
    FOR_BLOCK (bin, window.bins + 1)
        counts[bin] = 0;
    block_sync();
    count_levels(of_level, levels, area, z);
    block_sync();
    FOR_BLOCK (level, CLAHE_LEVELS)
        shared_add(&counts[bin_of_level(level, window)], of_level[level]);
    block_sync();

    if (WARP_INDEX == 0) {
        const float side = (float)(2 * window.reach + 1);
        const int limit = imf_trunc(window.slope * side * side / (float)(window.bins - 1) + 0.5f);
        clip_histogram(counts, counts, window.bins, limit);
        const int first = first_count(counts, window.bins);
        if (LANE == 0)
            base = first;
    }
    const int total = (int)block_prefix_sums(counts, window.bins + 1);
    FOR_BLOCK (level, CLAHE_LEVELS)
        curve[level] =
            (float)((int)counts[bin_of_level(level, window) + 1] - base) / (float)(total - base);
}

IMF_TUNED_KERNEL(CLAHE_CURVES)
{
    for (int row = tile.y0; row < tile.y1; row++) {
        for (int column = tile.x0; column < tile.x1; column++) {
            const imf_rect area = window_at(levels, grid_point(across, column),
                                            grid_point(down, first_row + row), window.reach);
            make_curve(&IMF_AT(curves, column * CLAHE_LEVELS, row, tile.z), levels, area, tile.z,
                       window);
        }
    }
}

/* Over both sides end to end: the columns' places, and then the rows'. */
IMF_KERNEL(clahe_places, (grid_place *, places), (grid_axis, across), (grid_axis, down))
{
    places[x] =
        x < across.length ? place_in_grid(across, x) : place_in_grid(down, x - across.length);
}

IMF_FN float share_in_row(imf_src_f32 curves, int row, int z, grid_place column, int level)
{
    const float *entries = IMF_ROW(curves, row, z);
    return mixed(IMF_LOAD_(&entries[column.before * CLAHE_LEVELS + level]),
                 IMF_LOAD_(&entries[column.after * CLAHE_LEVELS + level]), column);
}

IMF_POINT_KERNEL(clahe_blend, (imf_src_u8, levels), (imf_dst_u8, equalized), (imf_src_f32, curves),
                 (const grid_place *, places), (int, first_row))
{
    const grid_place column = places[x], row = places[levels.width + y];
    const int level = IMF_LOAD_(&IMF_AT(levels, x, y, z));
    const float above = share_in_row(curves, row.before - first_row, z, column, level);
    const float below = share_in_row(curves, row.after - first_row, z, column, level);
    IMF_AT(equalized, x, y, z) = level_of_share(mixed(above, below, row));
}

/* For one warp: adds `change` to the bins of the pixels that row y has in `area`'s columns. */
IMF_FN void count_row(uint32_t *counts, const uint16_t *bin_of, imf_src_u8 levels, imf_rect area,
                      int y, int z, int change)
{
    const uint8_t *row = &IMF_AT(levels, area.x, y, z);
    for (int x = LANE; x < area.width; x += WARP_SIZE)
        shared_add(&counts[bin_of[IMF_LOAD_(row + x)]], change);
}

/* For one warp: the curve of a clipped histogram at one bin. */
IMF_FN float share_at(const uint32_t *clipped, int bins, int own_bin)
{
    uint32_t up_to = 0, all = 0;
    for (int bin = LANE; bin < bins; bin += WARP_SIZE) {
        up_to += bin <= own_bin ? clipped[bin] : 0;
        all += clipped[bin];
    }
    const int base = first_count(clipped, bins);
    return (float)((int)warp_sum(up_to) - base) / (float)((int)warp_sum(all) - base);
}

IMF_TUNED_KERNEL(CLAHE_EACH_PIXEL)
{
    BLOCK_SHARED uint16_t bin_of[CLAHE_LEVELS];
    FOR_BLOCK (level, CLAHE_LEVELS)
        bin_of[level] = (uint16_t)bin_of_level(level, window);
    block_sync();

    uint32_t *counts = (uint32_t *)tile.scratch + 2 * window.bins * WARP_INDEX;
    uint32_t *clipped = counts + window.bins;
    for (int x = tile.x0 + WARP_INDEX; x < tile.x1; x += BLOCK_WARPS) {
        for (int bin = LANE; bin < window.bins; bin += WARP_SIZE)
            counts[bin] = 0;
        int top = imf_max(tile.y0 - window.reach, 0), bottom = top; /* of the rows counted */
        for (int y = tile.y0; y < tile.y1; y++) {
            const imf_rect area = window_at(levels, x, y, window.reach);
            warp_sync();
            for (; top < area.y; top++)
                count_row(counts, bin_of, levels, area, top, tile.z, -1);
            for (; bottom < area.y + area.height; bottom++)
                count_row(counts, bin_of, levels, area, bottom, tile.z, 1);
            warp_sync();

            const float pixels = (float)(area.width * area.height);
            const int limit = imf_trunc(window.slope * pixels / (float)(window.bins - 1) + 0.5f);
            clip_histogram(clipped, counts, window.bins, limit);
            const float share =
                share_at(clipped, window.bins, bin_of[IMF_AT(levels, x, y, tile.z)]);
            if (LANE == 0)
                IMF_AT(equalized, x, y, tile.z) = level_of_share(share);
        }
    }
}

/* Scales the samples as their level was; 8-bit RGB has one plane of levels for each slice. Those of
 * 16 or 32 bits are taken from `low`, the start of the display range. The sums that cancel are
 * Fiji's, and round as they do. */
IMF_POINT_KERNEL(clahe_scale, (imf_src, src), (imf_dst, dst), (imf_src_u8, levels),
                 (imf_src_u8, equalized), (float, low))
{
    const int plane = levels.depth < src.depth ? z / 3 : z;
    const int level = IMF_LOAD_(&IMF_AT(levels, x, y, plane));
    const int raised = IMF_LOAD_(&IMF_AT(equalized, x, y, plane));
    const float gain = (float)(raised * (level != 0) + (level == 0)) / (float)imf_max(level, 1);
    const float v = imf_get(src, x, y, z);
    imf_put(dst, x, y, z,
            src.type == IMF_U8 ? v * (1 + (gain - 1)) : gain * (v - low) + low - v + v);
}
