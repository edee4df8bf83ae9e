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

/* Shares out the cells that have all their neighbours in the cutout. That takes in some that are
 * outside the object, but unlike a loop over its list it vectorises. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_INNER_CELLS(at, c)                                                                     \
    IMF_INDEPENDENT                                                                                \
    for (int at = framed_index(0, 0, c.bounds.width) + THREAD_INDEX;                               \
         at < framed_index(c.bounds.width, c.bounds.height - 1, c.bounds.width); at += BLOCK_SIZE)
/* NOLINTEND(bugprone-macro-parentheses) */

/* Lists the pixels of the object whose first run is `root`, and gives them values of 0. All other
 * cells are outside. */
IMF_FN void list_object(cutout c, imf_src_u32 bits, const uint32_t *earlier, const pixel_run *runs,
                        uint32_t root)
{
    BLOCK_SHARED uint32_t listed;
    if (THREAD_INDEX == 0)
        listed = 0;
    FOR_BLOCK (at, cells_around(c.bounds)) {
        c.words[at] = 0;
        c.values[at] = c.heights[at] = imf_float_from_bits(~0u);
    }
    block_sync();
    const int left = c.bounds.x, right = left + c.bounds.width - 1;
    FOR_BLOCK (y, c.bounds.height) {
        const run_range row = runs_between(bits, earlier, left, right, c.bounds.y + y);
        for (uint32_t i = row.first; i < row.end; i++) {
            const pixel_run run = runs[i];
            if (run.object != root)
                continue;
            int32_t *list = c.pixels + shared_add(&listed, run.x1 - run.x0);
            for (int x = run.x0; x < run.x1; x++) {
                *list++ = framed_index(x - left, y, c.bounds.width);
                c.values[framed_index(x - left, y, c.bounds.width)] = 0;
            }
        }
    }
    block_sync();
}

IMF_FN void copy_distances(cutout c, const uint32_t *squares, int width)
{
    for (int y = WARP_INDEX; y < c.bounds.height; y += BLOCK_WARPS) {
        const uint32_t *from = squares + framed_index(c.bounds.x, c.bounds.y + y, width);
        float *to = c.values + framed_index(0, y, c.bounds.width);
        IMF_INDEPENDENT
        for (int x = LANE; x < c.bounds.width; x += WARP_SIZE) {
            const float distance = distance_from_square(from[x]);
            to[x] = imf_is_nan(to[x]) ? to[x] : distance;
        }
    }
    block_sync();
}

/* Pixels on the border of the image, which is `width` by `height`, keep their distances. */
IMF_FN void estimate_heights_in_block(cutout c, int width, int height)
{
    FOR_INNER_CELLS (at, c) {
        const float estimate = peak_height(c.values, at, c.bounds.width);
        c.heights[at] = imf_is_nan(c.values[at]) ? c.values[at] : estimate;
    }
    block_sync();
    if (c.bounds.x > 0 && c.bounds.x + c.bounds.width < width && c.bounds.y > 0 &&
        c.bounds.y + c.bounds.height < height)
        return;
    FOR_BLOCK (i, c.area) {
        const int at = c.pixels[i];
        const int in_image = framed_index(c.bounds.x + column_of(at, c.bounds.width),
                                          c.bounds.y + row_of(at, c.bounds.width), width);
        if (is_on_border(in_image, width, height))
            c.heights[at] = c.values[at];
    }
    block_sync();
}

/* This is also a block_sync. */
IMF_FN uint32_t block_sum(uint32_t own)
{
    BLOCK_SHARED uint32_t of_warp[GPU_WARP_SIZE];
    own = warp_sum(own);
    if (LANE == 0)
        of_warp[WARP_INDEX] = own;
    return block_prefix_sums(of_warp, BLOCK_WARPS);
}

/* Returns the number of the last basin. */
IMF_FN int merge_basins_in_block(cutout c, const float *heights, float tolerance)
{
    BLOCK_SHARED uint32_t peaks;
    if (THREAD_INDEX == 0)
        peaks = 0;
    FOR_INNER_CELLS (at, c)
        c.words[at] = uphill_link(at, heights, c.bounds.width, tolerance);
    block_sync();
    FOR_BLOCK (i, c.area)
        c.flags[i] = link_pixel(c.pixels[i], c.words[c.pixels[i]], c.words, &peaks);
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

/* Returns how many summits there are. */
IMF_FN uint32_t raise_summits_in_block(cutout c, summit_rules rules)
{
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
    uint32_t summits = 0;
    FOR_BLOCK (i, count)
        summits += c.regions[1 + i].point != 0;
    return block_sum(summits);
}

/* Returns whether the object has no hole, and each pixel below a summit has a lower one beside it.
 * Then no level encloses a lower one. If there is one summit, each level can be reached from the
 * last without joining two groups of pixels, so the flood sets them all and may be left out. */
IMF_FN bool slopes_outward(cutout c)
{
    const int down = c.bounds.width + 2;
    uint32_t euler_number = 0, pits = 0;
    FOR_INNER_CELLS (at, c) {
        const float own = c.values[at], right = c.values[at + 1], below = c.values[at + down];
        const bool has_right = !imf_is_nan(right), has_below = !imf_is_nan(below);
        const bool has_corner = !imf_is_nan(c.values[at + down + 1]), has_own = !imf_is_nan(own);
        euler_number += has_own & !has_right & !has_below & !has_corner;
        euler_number -= has_right & has_below & !has_corner;
        pits += (own < SUMMIT_HEIGHT) & (right >= own) & (below >= own) &
                (c.values[at - 1] >= own) & (c.values[at - down] >= own);
    }
    return block_sum(euler_number) == 1 && !block_any(pits != 0);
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

IMF_FN void draw_lines(cutout c, imf_dst_u8 dst, int plane)
{
    FOR_BLOCK (i, c.area) {
        const int at = c.pixels[i];
        if (!(c.words[at] & CELL_SET))
            IMF_AT(dst, c.bounds.x + column_of(at, c.bounds.width),
                   c.bounds.y + row_of(at, c.bounds.width), plane) = 0;
    }
}

/* Over the roots. A GPU has `part.shared_bytes` of shared memory, and the store. The CPU has no
 * use for either: its scratch space holds any one cutout. */
IMF_TUNED_KERNEL(split_cutouts, IMF_BLOCK(256, 1), IMF_TILE(1, 1), (imf_src_u32, bits),
                 (const uint32_t *, earlier), (const pixel_run *, runs), (const uint32_t *, roots),
                 (const object_extent *, records), (const uint32_t *, squares),
                 (const uint32_t *, greatest_squares), (cutout_store, part), (uint8_t *, store),
                 (imf_dst_u8, dst))
{
    for (int i = tile.x0; i < tile.x1; i++) {
        const uint32_t root = roots[i];
        const object_extent *extent = &records[1 + root];
        if (extent->place < part.first_place || extent->place >= part.end_place)
            continue;
        char *scratch = (char *)tile.scratch;
        char *own = IMF_GPU ? (char *)store + (extent->place - part.first_place) : scratch;
        cutout c = cutout_in(scratch, own, bounds_of_object(extent, &runs[root]), (int)extent->area,
                             part.shared_bytes);
        list_object(c, bits, earlier, runs, root);
        const int plane = plane_of_row(c.bounds.y, dst.height);
        c.bounds.y -= top_of_plane(plane, dst.height);
        copy_distances(c, squares + plane_start(plane, dst.width, dst.height), dst.width);
        estimate_heights_in_block(c, dst.width, dst.height);
        const float farthest = distance_from_square(greatest_squares[plane]);
        const summit_rules rules =
            rules_for_distances(c.bounds.width, c.bounds.height, farthest, false);
        if (raise_summits_in_block(c, rules) == 1 && slopes_outward(c))
            continue;
        flood_in_block(c, levels_for_distances(farthest));
        draw_lines(c, dst, plane);
    }
}
