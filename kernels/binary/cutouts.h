/* The watershed of a small object, by one block in one launch.
 *
 * Objects affect each other only through the greatest distance in their plane. Once that is known,
 * each is copied into a cutout: a terrain as large as its bounds, which stays in a GPU's shared
 * memory or a core's cache. The block takes it through the same steps as a whole terrain goes
 * through, with a barrier in the place of each launch. */
#ifndef KERNELS_BINARY_CUTOUTS_H
#define KERNELS_BINARY_CUTOUTS_H

#include "common/rounding.h"
#include "common/runs.h"
#include "distance_rules.h"

/* The most pixels in an object that is cut out of a lone plane, and in the framed bounds of any. */
enum { MOST_CUTOUT_AREA = 1 << 14, MOST_CUTOUT_CELLS = 1 << 17 };

/* A GPU starts on the objects with more pixels than this, lest it end by waiting for one of them.
 */
enum { SLOW_CUTOUT_AREA = 1500 };

/* Each run has one of these, but only that of an object's first run is used. They start as zeros
 * and only ever grow, so the least column is held as its complement. */
typedef struct object_extent {
    uint32_t not_left, right, bottom; /* the last two lie just outside */
    uint32_t area, greatest_square;
    uint64_t place; /* of the cutout, if all lay end to end */
} object_extent;

/* What the host needs to know. It lies in the place of one more object_extent, before the rest. */
typedef struct cutout_totals {
    uint64_t bytes;      /* of all the cutouts, beyond their shared memory */
    uint32_t most_bytes; /* of one; all ones if an object is too large */
    uint32_t slow_count, quick_count;
} cutout_totals;

/* The size of the mask's planes, and the most pixels in an object that is cut out of them. */
typedef struct cutout_source {
    int32_t width, height;
    uint32_t most_area;
} cutout_source;

/* Where a launch keeps its cutouts. It does only those whose place is in its own part. */
typedef struct cutout_store {
    uint64_t first_place, end_place;
    uint32_t shared_bytes;
} cutout_store;

IMF_FN imf_rect bounds_of_object(const object_extent *extent, const pixel_run *first_run)
{
    const int32_t left = (int32_t)~extent->not_left, top = first_run->y;
    const imf_rect bounds = {left, top, (int32_t)extent->right - left,
                             (int32_t)extent->bottom - top};
    return bounds;
}

IMF_FN int cells_around(imf_rect bounds)
{
    return (bounds.width + 2) * (bounds.height + 2);
}

/* The offset of each array of a cutout. One below `shared_bytes` is in shared memory, and the rest
 * count on from there in the store. Those that the flood waits for come first. */
typedef struct cutout_layout {
    uint32_t shared_bytes;
    uint32_t words, queue, sorted, pixels, flags, heights, values, marks, basins, regions, end;
} cutout_layout;

IMF_FN uint32_t add_array(cutout_layout *layout, int count, int element_bytes)
{
    const uint32_t bytes = round_up(count * element_bytes, sizeof(uint64_t));
    if (layout->end < layout->shared_bytes && layout->end + bytes > layout->shared_bytes)
        layout->end = layout->shared_bytes;
    layout->end += bytes;
    return layout->end - bytes;
}

IMF_FN cutout_layout lay_out_cutout(imf_rect bounds, int area, uint32_t shared_bytes)
{
    const int cells = cells_around(bounds);
    cutout_layout layout;
    layout.shared_bytes = shared_bytes;
    layout.end = 0;
    layout.words = add_array(&layout, cells, sizeof(uint32_t));
    layout.queue = add_array(&layout, area, sizeof(int32_t));
    layout.sorted = add_array(&layout, area, sizeof(int32_t));
    layout.pixels = add_array(&layout, area, sizeof(int32_t));
    layout.flags = add_array(&layout, area, sizeof(uint8_t));
    layout.heights = add_array(&layout, cells, sizeof(float));
    layout.values = add_array(&layout, cells, sizeof(float));

    /* A union-find cannot be in shared memory. No two peaks are neighbours. */
    layout.end = imf_max((int)layout.end, (int)shared_bytes);
    const int peaks = imf_min(area, divide_up(bounds.width, 2) * divide_up(bounds.height, 2));
    layout.marks = add_array(&layout, cells, sizeof(uint8_t));
    layout.basins = add_array(&layout, STEEP_BASIN + 1 + peaks, sizeof(basin));
    layout.regions = add_array(&layout, STEEP_BASIN + 1 + peaks, sizeof(summit_region));
    return layout;
}

#endif
