/* Contrast-limited adaptive histogram equalization, on the 8-bit levels of each plane by itself.
 *
 * The histogram of a window is clipped, and its running sum is a curve from levels to 0..1.
 * clahe_each_pixel.c does that in every pixel's own window. Otherwise it is done at the points of a
 * grid, and the four curves around each pixel are mixed: by clahe_grid.c, or for small windows by
 * clahe_fine_grid.c. Each leaves new levels, and clahe_scale makes other samples follow them. */
#ifndef KERNELS_INTENSITY_CLAHE_H
#define KERNELS_INTENSITY_CLAHE_H

#include <imgfilter/kernel.h>

enum { CLAHE_LEVELS = 256, CLAHE_MAX_BINS = 1024 };

typedef struct clahe_window {
    int32_t reach; /* the window is a square of 2 * reach + 1 pixels a side, cut to the image */
    int32_t bins;
    float slope;
    uint32_t per_bin, per_bin_shift; /* n / bins is n * per_bin >> (32 + per_bin_shift) */
} clahe_window;

IMF_FN clahe_window window_of(int block, int bins, float slope)
{
    uint32_t shift = 0;
    while (2 << shift < bins)
        shift++;
    const uint64_t per_bin = (((uint64_t)1 << (32 + shift)) - 1) / bins + 1;
    const clahe_window window = {(block - 1) / 2, bins, slope, (uint32_t)per_bin, shift};
    return window;
}

/* A histogram's size in a kernel. Those that clip one have a second form, NAME_many_bins, for the
 * larger size, so that the first needs few registers. */
IMF_FN int padded_bins(int bins)
{
    return bins <= CLAHE_LEVELS ? CLAHE_LEVELS : CLAHE_MAX_BINS;
}

/* The grid's points along one side of the image. Most are a window's side apart, and centred; if
 * pixels are left over, there is one more at the end, or at each end. */
typedef struct grid_axis {
    int32_t length, reach;
    int32_t count;
    int32_t leading, regular; /* how many points come before the regular ones, and of those */
    int32_t first_regular;    /* the place of the first of those */
} grid_axis;

IMF_FN grid_axis lay_out_axis(int length, int reach)
{
    const int regular = length / (2 * reach + 1), spare = length % (2 * reach + 1);
    const grid_axis axis = {length,    reach,   (spare > 1) + regular + (spare > 0),
                            spare > 1, regular, reach + 1 + spare / 2};
    return axis;
}

IMF_FN int grid_point(grid_axis axis, int index)
{
    if (index < axis.leading)
        return axis.reach + 1;
    if (index - axis.leading < axis.regular)
        return axis.first_regular + (index - axis.leading) * (2 * axis.reach + 1);
    return axis.length - axis.reach - 1;
}

typedef struct clahe_grid {
    clahe_window window;
    grid_axis across, down;
} clahe_grid;

/* A pixel takes `weight` of the curve of point `before`, and the rest of that of `after`. Beyond
 * the outermost points the two are the same. */
typedef struct grid_place {
    int32_t before, after;
    float weight;
} grid_place;

IMF_FN grid_place place_in_grid(grid_axis axis, int at)
{
    grid_place place = {0, 0, 1};
    if (at >= grid_point(axis, axis.count - 1)) {
        place.before = place.after = axis.count - 1;
    } else if (at >= grid_point(axis, 0)) {
        if (at >= axis.first_regular)
            place.before = axis.leading + (at - axis.first_regular) / (2 * axis.reach + 1);
        place.after = place.before + 1;
        const int start = grid_point(axis, place.before), end = grid_point(axis, place.after);
        place.weight = (float)(end - at) / (float)(end - start);
    }
    return place;
}

/* A curve that stands alone is not mixed with itself, which could round it. */
IMF_FN float mixed(float before, float after, grid_place place)
{
    const float both = place.weight * before + (1 - place.weight) * after;
    return place.before == place.after ? before : both;
}

/* A flat window has a curve of NaN, which gives 0. */
IMF_FN uint8_t level_of_share(float share)
{
    return (uint8_t)imf_round_to(share * 255, 255);
}

/* Over some rows of the grid, from `first_row`. `curves` has a row for each of them, with
 * CLAHE_LEVELS floats for each point. If `is_counted`, `counts` is laid out alike, and has what
 * clahe_count found. */
#define CLAHE_CURVES(name)                                                                         \
    name, IMF_BLOCK(256, 1), IMF_TILE(1, 1), (imf_src_u8, levels), (imf_src_u32, counts),          \
        (int, is_counted), (imf_dst_f32, curves), (const uint32_t *, spreads), (clahe_grid, grid), \
        (int, first_row)

/* Adds up the levels of large windows, which are too few to fill a device. It goes over the same
 * rows, with `parts` items for each point. */
#define CLAHE_COUNT                                                                                \
    clahe_count, IMF_BLOCK(256, 1), IMF_TILE(1, 1), (imf_src_u8, levels), (imf_dst_u32, counts),   \
        (clahe_grid, grid), (int, first_row), (int, parts)

/* Does what clahe_blend does, sooner on the CPU. */
#define CLAHE_BLEND_CELLS                                                                          \
    clahe_blend_cells, IMF_BLOCK(1, 1), IMF_TILE(256, 16), (imf_src_u8, levels),                   \
        (imf_dst_u8, equalized), (imf_src_f32, curves), (const grid_place *, places),              \
        (int, first_row)

/* A cell is the pixels that have the same point `before` them each way. A patch is `columns` by
 * `rows` cells. */
typedef struct grid_patches {
    imf_rect area; /* the pixels to do */
    int32_t columns, rows;
} grid_patches;

/* Over the patches. A tile's scratch holds two rows of a patch's histograms. */
#define CLAHE_FINE_GRID(name)                                                                      \
    name, IMF_BLOCK(256, 1), IMF_TILE(1, 1), (imf_src_u8, levels), (imf_dst_u8, equalized),        \
        (const grid_place *, places), (const uint32_t *, spreads), (clahe_grid, grid),             \
        (grid_patches, patches)

/* A strip is `columns` by `rows` pixels. */
typedef struct pixel_strips {
    imf_rect area; /* the pixels to do */
    int32_t columns, rows;
} pixel_strips;

/* Over the strips. A warp does one, with `columns` + 1 histograms in the tile's scratch. */
enum { STRIP_WARPS = 2 };
#define CLAHE_EACH_PIXEL(name)                                                                     \
    name, IMF_BLOCK(32 * STRIP_WARPS, 1), IMF_TILE(STRIP_WARPS, 1), (imf_src_u8, levels),          \
        (imf_dst_u8, equalized), (const uint32_t *, spreads), (clahe_window, window),              \
        (pixel_strips, strips)

#endif
