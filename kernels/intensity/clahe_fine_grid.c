/* The curves of small windows would be a table many times the size of the image. So a block goes
 * down a patch of the grid with two rows of running sums, and does the cells between them. */
#include "clahe_histogram.h"

/* The first pixel of a cell, or the end of the last. */
IMF_FN int cell_start(grid_axis axis, int cell)
{
    if (cell == 0 || cell >= axis.count)
        return cell == 0 ? 0 : axis.length;
    return imf_min(grid_point(axis, cell), grid_point(axis, axis.count - 1));
}

/* The pixels of `area` in some cells. Their width or height may be 0 or less. */
IMF_FN imf_rect pixels_in(imf_rect cells, clahe_grid grid, imf_rect area)
{
    const int left = imf_max(cell_start(grid.across, cells.x), area.x);
    const int top = imf_max(cell_start(grid.down, cells.y), area.y);
    const int right = imf_min(cell_start(grid.across, cells.x + cells.width), area.x + area.width);
    const int bottom = imf_min(cell_start(grid.down, cells.y + cells.height), area.y + area.height);
    const imf_rect pixels = {left, top, right - left, bottom - top};
    return pixels;
}

/* A patch's histograms: a row for the grid's even rows, and one for the odd. */
typedef struct point_rows {
    uint32_t *counts;
    int padded, first_column, columns;
    const uint16_t *bin_of;
} point_rows;

IMF_FN uint32_t *point_in(point_rows points, int column, int row)
{
    return points.counts +
           ((row & 1) * points.columns + column - points.first_column) * points.padded;
}

/* For one warp, whose lanes take several rows at a time. */
IMF_FN void count_window(uint32_t *counts, const uint16_t *bin_of, lane_bins lane,
                         imf_src_u8 levels, imf_rect area, int z)
{
    enum { ACROSS = IMF_GPU ? 8 : 1 };
    uint32_t *own = run_in(counts, lane);
    FOR_LANE_BINS (i, lane)
        own[i] = 0;
    warp_sync();
    for (int y = LANE / ACROSS; y < area.height; y += WARP_SIZE / ACROSS) {
        const uint8_t *row = &IMF_AT(levels, area.x, area.y + y, z);
        for (int x = LANE % ACROSS; x < area.width; x += ACROSS)
            shared_add(&counts[bin_of[IMF_LOAD_(row + x)]], 1);
    }
    warp_sync();
}

IMF_FN float share_between(point_rows points, grid_place column, int row, int bins, int bin)
{
    return mixed(share_in(point_in(points, column.before, row), bins, bin),
                 share_in(point_in(points, column.after, row), bins, bin), column);
}

IMF_FN void blend_pixels(imf_src_u8 levels, imf_dst_u8 equalized, imf_rect pixels, int z,
                         const grid_place *places, point_rows points, int bins)
{
    for (int y = pixels.y + WARP_INDEX; y < pixels.y + pixels.height; y += BLOCK_WARPS) {
        const grid_place row = places[levels.width + y];
        for (int x = pixels.x + LANE; x < pixels.x + pixels.width; x += WARP_SIZE) {
            const int bin = points.bin_of[IMF_LOAD_(&IMF_AT(levels, x, y, z))];
            const float above = share_between(points, places[x], row.before, bins, bin);
            const float below = share_between(points, places[x], row.after, bins, bin);
            IMF_AT(equalized, x, y, z) = level_of_share(mixed(above, below, row));
        }
    }
}

/* For the block: the running sums of one row of a patch's points. */
IMF_FN void sum_points(point_rows points, lane_bins lane, imf_src_u8 levels, clahe_grid grid,
                       int row, int z)
{
    const int limit = limit_in_grid(grid.window);
    const int end = imf_min(points.first_column + points.columns, grid.across.count);
    for (int column = points.first_column + WARP_INDEX; column < end; column += BLOCK_WARPS) {
        const imf_rect area = window_in_grid(levels, grid, column, row);
        uint32_t *counts = point_in(points, column, row);
        count_window(counts, points.bin_of, lane, levels, area, z);
        sum_clipped(counts, lane, limit, area.width * area.height);
    }
}

IMF_FN void equalize_patch(imf_src_u8 levels, imf_dst_u8 equalized, imf_rect cells, int z,
                           imf_rect area, clahe_grid grid, const grid_place *places,
                           point_rows points, lane_bins lane)
{
    const int bins = grid.window.bins;
    const imf_rect pixels = pixels_in(cells, grid, area);
    if (pixels.width <= 0 || pixels.height <= 0)
        return;
    for (int row = cells.y; row <= imf_min(cells.y + cells.height, grid.down.count); row++) {
        block_sync();
        if (row < grid.down.count)
            sum_points(points, lane, levels, grid, row, z);
        block_sync();
        const imf_rect above = {cells.x, row - 1, cells.width, 1};
        if (row > cells.y)
            blend_pixels(levels, equalized, pixels_in(above, grid, area), z, places, points, bins);
    }
}

IMF_FN void equalize_patches(imf_tile tile, imf_src_u8 levels, imf_dst_u8 equalized,
                             const grid_place *places, const uint32_t *spreads, clahe_grid grid,
                             grid_patches patches, int padded)
{
    BLOCK_SHARED uint16_t bin_of[CLAHE_LEVELS];
    FOR_BLOCK (level, CLAHE_LEVELS)
        bin_of[level] = (uint16_t)bin_of_level(level, grid.window);
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int x = tile.x0; x < tile.x1; x++) {
            const imf_rect cells = {x * patches.columns, y * patches.rows, patches.columns,
                                    patches.rows};
            const point_rows points = {(uint32_t *)tile.scratch, padded, cells.x, cells.width + 1,
                                       bin_of};
            equalize_patch(levels, equalized, cells, tile.z, patches.area, grid, places, points,
                           lane_bins_of(grid.window, padded, spreads));
        }
    }
}

IMF_TUNED_KERNEL(CLAHE_FINE_GRID(clahe_fine_grid))
{
    equalize_patches(tile, levels, equalized, places, spreads, grid, patches, CLAHE_LEVELS);
}

IMF_TUNED_KERNEL(CLAHE_FINE_GRID(clahe_fine_grid_many_bins))
{
    equalize_patches(tile, levels, equalized, places, spreads, grid, patches, CLAHE_MAX_BINS);
}
