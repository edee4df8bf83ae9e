#include "cutouts.h"

#include "basin_steps.h"
#include "common/labelling.h"
#include "cutout_flood.h"
#include "ridges.h"
#include "search.h"
#include "summit_steps.h"

/* The arrays are those of a whole terrain, for an image of the size of `bounds`. */
typedef struct cutout {
    imf_rect bounds;
    int area;
    uint32_t *words;
    int32_t *queue, *sorted, *pixels;
    uint8_t *flags, *marks;
    float *heights, *values;
    basin *basins;
    summit_region *regions;
} cutout;

/* NOLINTNEXTLINE(readability-non-const-parameter): they are written through the cutout */
IMF_FN cutout cutout_in(char *shared, char *store, imf_rect bounds, int area, uint32_t shared_bytes)
{
    const cutout_layout layout = lay_out_cutout(bounds, area, shared_bytes);
#define ARRAY(name)                                                                                \
    (layout.name < shared_bytes ? shared + layout.name : store + (layout.name - shared_bytes))
    const cutout c = {
        bounds,
        area,
        (uint32_t *)ARRAY(words),
        (int32_t *)ARRAY(queue),
        (int32_t *)ARRAY(sorted),
        (int32_t *)ARRAY(pixels),
        (uint8_t *)ARRAY(flags),
        (uint8_t *)ARRAY(marks),
        (float *)ARRAY(heights),
        (float *)ARRAY(values),
        (basin *)(store + (layout.basins - shared_bytes)),
        (summit_region *)(store + (layout.regions - shared_bytes)),
    };
#undef ARRAY
    return c;
}

/* Returns the index that a cutout's pixel has in the arrays of an image `width` wide. */
IMF_FN int index_in_image(cutout c, int at, int width)
{
    return framed_index(c.bounds.x + column_of(at, c.bounds.width),
                        c.bounds.y + row_of(at, c.bounds.width), width);
}

/* Puts the whole cutout outside, and lists the pixels of the object whose first run is `root`. */
IMF_FN void list_object(cutout c, imf_src_u32 bits, const uint32_t *earlier, const pixel_run *runs,
                        uint32_t root)
{
    BLOCK_SHARED uint32_t listed;
    if (THREAD_INDEX == 0)
        listed = 0;
    block_sync();
    const int left = c.bounds.x, right = left + c.bounds.width - 1, cells = cells_around(c.bounds);
    FOR_BLOCK (y, c.bounds.height) {
        const run_range row = runs_between(bits, earlier, left, right, c.bounds.y + y);
        for (uint32_t i = row.first; i < row.end; i++) {
            const pixel_run run = runs[i];
            if (run.object != root)
                continue;
            int32_t *list = c.pixels + shared_add(&listed, run.x1 - run.x0);
            for (int x = run.x0; x < run.x1; x++)
                *list++ = framed_index(x - left, y, c.bounds.width);
        }
    }
    FOR_BLOCK (at, cells) {
        c.words[at] = 0;
        c.values[at] = c.heights[at] = imf_float_from_bits(~0u);
    }
    block_sync();
}

IMF_FN void copy_distances(cutout c, const uint32_t *squares, int width, int height)
{
    FOR_BLOCK (i, c.area) {
        const int at = c.pixels[i];
        c.values[at] = distance_from_square(squares[index_in_image(c, at, width)]);
    }
    block_sync();
    const bool reaches_border = c.bounds.x == 0 || c.bounds.x + c.bounds.width == width ||
                                c.bounds.y == 0 || c.bounds.y + c.bounds.height == height;
    FOR_BLOCK (i, c.area) {
        const int at = c.pixels[i];
        const bool on_border =
            reaches_border && is_on_border(index_in_image(c, at, width), width, height);
        c.heights[at] = on_border ? c.values[at] : peak_height(c.values, at, c.bounds.width);
    }
    block_sync();
}

/* Returns the number of the last basin. */
IMF_FN int merge_basins_in_block(cutout c, const float *heights, float tolerance)
{
    BLOCK_SHARED uint32_t peaks;
    if (THREAD_INDEX == 0)
        peaks = 0;
    block_sync();
    FOR_BLOCK (i, c.area)
        c.flags[i] = link_pixel(c.pixels[i], heights, c.bounds.width, tolerance, c.words, &peaks);
    block_sync();
    const int count = STEEP_BASIN + (int)peaks;
    FOR_BLOCK (number, count + 1)
        c.basins[number] = lone_basin(number);
    block_sync();
    FOR_BLOCK (i, c.area)
        if (!(c.flags[i] & PIXEL_STEEP))
            name_basin(c.pixels[i], heights, c.words, c.basins);
    block_sync();

    /* An object's only peak has no higher ground to reach. */
    for (bool merges = count > STEEP_BASIN + 1; merges;) {
        FOR_BLOCK (i, c.area)
            if (!c.flags[i])
                find_exit(c.pixels[i], heights, c.bounds.width, tolerance, c.words, c.basins,
                          &c.flags[i]);
        block_sync();
        merges = false;
        FOR_BLOCK (i, count)
            merges |= merge_cluster(1 + i, c.basins, tolerance);
        merges = block_any(merges);
        FOR_BLOCK (i, count)
            rename_cluster(1 + i, c.basins);
        block_sync();
    }
    return count;
}

/* Every height with the key of a top counts as its rival here, and any region that is not decided
 * at once is left to a search over the object. Both are rare, and cheap in so small an object. */
IMF_FN uint32_t judge_regions_in_block(cutout c, int count, summit_rules rules)
{
    FOR_BLOCK (number, count + 1) {
        const float top = cluster_top(c.basins, number);
        const bool has_rivals = number > 0 && top < IMF_INFINITY;
        c.regions[number] = lone_region(number, top, has_rivals ? first_with_key(rules, top) : top);
    }
    block_sync();
    FOR_BLOCK (i, c.area)
        if (!(c.flags[i] & PIXEL_STEEP))
            join_region(c.pixels[i], c.heights, c.words, rules, c.regions);
    block_sync();
    FOR_BLOCK (i, c.area)
        if (!(c.flags[i] & PIXEL_STEEP))
            add_to_region(c.pixels[i], c.values, c.heights, c.words, rules, c.regions);
    block_sync();
    uint32_t doubt = 0;
    FOR_BLOCK (i, count) {
        const region_verdict verdict = judge_region(1 + i, c.heights, rules, c.regions);
        const bool is_open = verdict == VERDICT_SEARCH || verdict == VERDICT_DOUBT;
        if (is_open && doubt_about(&c.regions[1 + i]) > doubt)
            doubt = doubt_about(&c.regions[1 + i]);
    }
    return (uint32_t)block_max64(doubt);
}

IMF_FN void raise_summits_in_block(cutout c, summit_rules rules)
{
    const imf_rect whole = {0, 0, c.bounds.width, c.bounds.height};
    rules.width = whole.width;
    rules.height = whole.height;
    rules.candidate_area = whole;
    const int count = merge_basins_in_block(c, c.heights, rules.tolerance);
    const uint32_t doubt = judge_regions_in_block(c, count, rules);
    if (doubt != 0) {
        FOR_BLOCK (at, cells_around(c.bounds))
            c.marks[at] = 0;
        block_sync();
        const search s = {rules, c.values, c.heights, c.words, c.regions, c.marks};
        if (WARP_INDEX == 0)
            search_object(s, doubt, c.pixels, c.area, c.sorted, c.queue);
        block_sync();
    }
    FOR_BLOCK (i, c.area) {
        const int at = c.pixels[i];
        if (!(c.flags[i] & PIXEL_STEEP) &&
            is_in_summit(c.regions, c.words[at], c.heights[at], rules.tolerance))
            c.values[at] = SUMMIT_HEIGHT;
    }
    block_sync();
}

IMF_FN void flood_in_block(cutout c, level_scale levels)
{
    BLOCK_SHARED flood_counters counters;
    merge_basins_in_block(c, c.values, IMF_INFINITY);
    FOR_BLOCK (i, c.area) {
        const int at = c.pixels[i];
        const int level = flattened_level(c.values[at], c.words[at], c.basins, levels);
        c.words[at] = cell_of_pixel(at, level, c.values, c.bounds.width);
    }
    block_sync();
    const flood_object object = {c.words, c.bounds.width, c.area, c.pixels, c.sorted, c.queue};
    flood_cutout(object, &counters);
    block_sync();
}

IMF_FN void draw_lines(cutout c, imf_dst_u8 dst)
{
    FOR_BLOCK (i, c.area) {
        const int at = c.pixels[i];
        if (!(c.words[at] & CELL_SET))
            IMF_AT(dst, c.bounds.x + column_of(at, c.bounds.width),
                   c.bounds.y + row_of(at, c.bounds.width), 0) = 0;
    }
}

/* Over the roots. A GPU has `part.shared_bytes` of shared memory, and the store. The CPU has no
 * use for either: its scratch space holds any one cutout. */
IMF_TUNED_KERNEL(split_cutouts, IMF_BLOCK(256, 1), IMF_TILE(1, 1), (imf_src_u32, bits),
                 (const uint32_t *, earlier), (const pixel_run *, runs), (const uint32_t *, roots),
                 (const object_extent *, records), (const uint32_t *, squares),
                 (split_rules, rules), (cutout_store, part), (uint8_t *, store), (imf_dst_u8, dst))
{
    for (int i = tile.x0; i < tile.x1; i++) {
        const uint32_t root = roots[i];
        const object_extent *extent = &records[1 + root];
        if (extent->place < part.first_place || extent->place >= part.end_place)
            continue;
        char *scratch = (char *)tile.scratch;
        char *own = IMF_GPU ? (char *)store + (extent->place - part.first_place) : scratch;
        const cutout c = cutout_in(scratch, own, bounds_of_object(extent, &runs[root]),
                                   (int)extent->area, part.shared_bytes);
        list_object(c, bits, earlier, runs, root);
        copy_distances(c, squares, dst.width, dst.height);
        raise_summits_in_block(c, rules.summits);
        flood_in_block(c, rules.levels);
        draw_lines(c, dst);
    }
}
