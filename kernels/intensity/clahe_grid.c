/* Makes a table of the curves at the grid's points, and mixes each pixel's level from it. */
#include "clahe_histogram.h"

/* A GPU's lane loads from several rows before it counts any, to have the loads in flight at once.
 */
IMF_FN void count_levels(uint32_t *of_level, imf_src_u8 levels, imf_rect area, int z)
{
    enum { ROWS = IMF_GPU ? 8 : 1 };
    FOR_BLOCK (level, CLAHE_LEVELS)
        of_level[level] = 0;
    block_sync();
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
    block_sync();
}

IMF_TUNED_KERNEL(CLAHE_COUNT)
{
    BLOCK_SHARED uint32_t of_level[CLAHE_LEVELS];
    for (int row = tile.y0; row < tile.y1; row++) {
        for (int item = tile.x0; item < tile.x1; item++) {
            const int column = item / parts, part = item % parts;
            imf_rect area = window_in_grid(levels, grid, column, first_row + row);
            const int top = area.height * part / parts;
            area.y += top;
            area.height = area.height * (part + 1) / parts - top;
            count_levels(of_level, levels, area, tile.z);
            FOR_BLOCK (level, CLAHE_LEVELS)
                imf_atomic_add(&IMF_AT(counts, column * CLAHE_LEVELS + level, row, tile.z),
                               of_level[level]);
        }
    }
}

IMF_FN void make_curve(float *curve, const uint32_t *of_level, int pixels, lane_bins lane)
{
    const clahe_window window = lane.window;
    BLOCK_SHARED uint32_t counts[CLAHE_MAX_BINS] __attribute__((aligned(16)));
    FOR_BLOCK (bin, window.bins)
        counts[bin] = 0;
    block_sync();
    FOR_BLOCK (level, CLAHE_LEVELS)
        shared_add(&counts[bin_of_level(level, window)], of_level[level]);
    block_sync();

    if (WARP_INDEX == 0)
        sum_clipped(counts, lane, limit_in_grid(window), pixels);
    block_sync();
    FOR_BLOCK (level, CLAHE_LEVELS)
        curve[level] = share_in(counts, window.bins, bin_of_level(level, window));
}

IMF_FN void make_curves(imf_tile tile, imf_src_u8 levels, imf_src_u32 counts, bool is_counted,
                        imf_dst_f32 curves, clahe_grid grid, int first_row, lane_bins lane)
{
    BLOCK_SHARED uint32_t of_level[CLAHE_LEVELS];
    for (int row = tile.y0; row < tile.y1; row++) {
        for (int column = tile.x0; column < tile.x1; column++) {
            const imf_rect area = window_in_grid(levels, grid, column, first_row + row);
            const int first = column * CLAHE_LEVELS;
            if (!is_counted)
                count_levels(of_level, levels, area, tile.z);
            make_curve(&IMF_AT(curves, first, row, tile.z),
                       is_counted ? &IMF_AT(counts, first, row, tile.z) : of_level,
                       area.width * area.height, lane);
        }
    }
}

IMF_TUNED_KERNEL(CLAHE_CURVES(clahe_curves))
{
    make_curves(tile, levels, counts, is_counted, curves, grid, first_row,
                lane_bins_of(grid.window, CLAHE_LEVELS, spreads));
}

IMF_TUNED_KERNEL(CLAHE_CURVES(clahe_curves_many_bins))
{
    make_curves(tile, levels, counts, is_counted, curves, grid, first_row,
                lane_bins_of(grid.window, CLAHE_MAX_BINS, spreads));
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
