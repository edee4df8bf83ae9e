/* The parallel steps of summits.h, in running order. */
#include "summits.h"

#include "basins.h"
#include "common/union_find.h"
#include "search.h"

IMF_GPU_ONLY_KERNEL(SEARCH_SUMMITS);
IMF_GPU_ONLY_KERNEL(SEARCH_OBJECTS);

IMF_FN uint32_t height_word(float height)
{
    return (ordered_key(height) * 2654435761u >> 15) % HEIGHT_TABLE_WORDS;
}

IMF_FN uint32_t height_bit(float height)
{
    return 1u << ordered_key(height) % 32;
}

IMF_FN bool may_be_in_table(const uint32_t *table, float height)
{
    return load_shared_word(&table[height_word(height)]) & height_bit(height);
}

/* Over pixels. */
IMF_KERNEL(note_candidates, (const int32_t *, pixels), (const float *, values),
           (const float *, heights), (summit_rules, rules), (uint32_t *, table),
           (region_counts *, counts))
{
    prefetch(heights, pixels, x, rules.width + 2);
    prefetch(values, pixels, x, rules.width + 2);
    const int at = pixels[x];
    if (may_be_in_table(table, heights[at]) || !is_candidate(rules, values, heights, at))
        return;
    set_shared_bits(&table[height_word(heights[at])], height_bit(heights[at]));
    raise_to(&counts->has_candidates, 1);
}

/* Returns the ordered_key of the least height that has the sort key of `top`. */
IMF_FN uint32_t first_with_key(summit_rules rules, float top)
{
    const int32_t key = sort_key(rules, top);
    uint32_t low = ordered_key(imf_minf(top, rules.least_candidate)), high = ordered_key(top);
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (sort_key(rules, ordered_value(middle)) == key)
            high = middle;
        else
            low = middle + 1;
    }
    return high;
}

/* Mostly only a float or two below the top have its key, and the table says whether any candidate
 * is of such a height. Where more have it, they are all taken to be rivals. */
IMF_FN float lowest_rival(summit_rules rules, const uint32_t *table, float top)
{
    enum { MOST_LOOKED_UP = 8 };
    float lowest = top;
    for (int step = 1; step <= MOST_LOOKED_UP; step++) {
        const float height = ordered_value(ordered_key(top) - step);
        if (sort_key(rules, height) != sort_key(rules, top))
            return lowest;
        if (may_be_in_table(table, height))
            lowest = height;
    }
    return ordered_value(first_with_key(rules, top));
}

/* Over basins. */
IMF_KERNEL(start_regions, (const basin *, basins), (summit_rules, rules), (const uint32_t *, table),
           (summit_region *, regions))
{
    const float top = cluster_top(basins, x);
    const float rival = top < IMF_INFINITY ? lowest_rival(rules, table, top) : top;
    const summit_region alone = {(uint32_t)x, top, rival, 0, 0, 0, 0, 0, 0};
    regions[x] = alone;
}

/* Over pixels. Those of a region that lie in one basin are connected through its peak, and two
 * clusters' regions never touch. So it is enough to unite basins. */
IMF_KERNEL(join_regions, (const int32_t *, pixels), (const uint8_t *, flags),
           (const float *, heights), (const uint32_t *, basin_of), (summit_rules, rules),
           (summit_region *, regions))
{
    prefetch(heights, pixels, x, 0);
    prefetch(basin_of, pixels, x, 0);
    if (flags[x] & PIXEL_STEEP)
        return;
    const int at = pixels[x];
    const uint32_t own = basin_of[at];
    const float lowest = regions[own].top - rules.tolerance;
    if (heights[at] < lowest)
        return;
    for (int direction = 0; direction < 4; direction++) {
        const int neighbor = neighbor_of(at, direction, rules.width);
        if (heights[neighbor] >= lowest && basin_of[neighbor] != own)
            unite(forest_of(&regions->parent, sizeof *regions), own, basin_of[neighbor]);
    }
}

/* Returns whether a neighbour is below the region, but not below where a rival's would reach. */
IMF_FN bool is_open_to_rivals(summit_rules rules, const float *heights, int at, float top,
                              float rival)
{
    bool is_open = false;
    for (int direction = 0; rival < top && direction < 8; direction++) {
        const float height = heights[neighbor_of(at, direction, rules.width)];
        is_open |= height < top - rules.tolerance && height >= rival - rules.tolerance;
    }
    return is_open;
}

/* Over pixels. */
IMF_KERNEL(measure_regions, (const int32_t *, pixels), (const uint8_t *, flags),
           (const float *, values), (const float *, heights), (const uint32_t *, basin_of),
           (summit_rules, rules), (summit_region *, regions))
{
    prefetch(heights, pixels, x, 0);
    prefetch(basin_of, pixels, x, 0);
    if (flags[x] & PIXEL_STEEP)
        return;
    const int at = pixels[x];
    const uint32_t number = basin_of[at];
    const float height = heights[at], top = regions[number].top;
    if (height < top - rules.tolerance)
        return;
    const float rival = regions[number].lowest_rival;
    summit_region *own = &regions[find_root(forest_of(&regions->parent, sizeof *regions), number)];
    imf_atomic_add(&own->area, 1);
    if (height == top)
        imf_atomic_add(&own->top_count, 1);
    if (height >= rival && is_candidate(rules, values, heights, at))
        raise_to64(&own->origin, precedence(rules, heights, at));
    if (is_barred(rules, at, height, top))
        set_shared_bits(&own->flags, REGION_BARRED);
    if (is_open_to_rivals(rules, heights, at, top, rival))
        set_shared_bits(&own->flags, REGION_IN_DOUBT);
}

/* A top that is no candidate, as outside the selection, can be found only by rising to it. */
IMF_FN bool may_be_risen_to(summit_rules rules, float top)
{
    return top >= rules.least_candidate && top - 2 * rules.rise < top;
}

/* Over basins: decides each region, or lists it in `searches`, or leaves it in doubt. */
IMF_KERNEL(judge_regions, (const float *, heights), (summit_rules, rules),
           (summit_region *, regions), (uint32_t *, searches), (region_counts *, counts))
{
    summit_region *own = &regions[x];
    point_at_root(forest_of(&regions->parent, sizeof *regions), x);
    const bool is_in_doubt =
        own->origin ? own->flags & REGION_IN_DOUBT : may_be_risen_to(rules, own->top);
    own->flags &= ~REGION_IN_DOUBT;
    if (own->top_count == 0)
        return;
    imf_atomic_add(&counts->possible_summits, 1);
    if (is_in_doubt) {
        own->flags |= REGION_IN_DOUBT;
        imf_atomic_add(&counts->doubts, 1);
        return;
    }

    const int32_t origin = (int32_t)own->origin;
    const bool starts_at_top = heights[origin] == own->top;
    if (origin == 0 || (starts_at_top && own->flags & REGION_BARRED))
        return;
    /* Two pixels are equally near their middle, and the one that joined first is the point. */
    if (starts_at_top && (own->top_count <= 2 || !rules.wants_points)) {
        own->point = origin;
        return;
    }
    own->queue_start = imf_atomic_add(&counts->searched_area, own->area);
    searches[imf_atomic_add(&counts->searches, 1)] = x;
    raise_to(&counts->largest_search, own->area);
}

/* Returns the object whose list holds the pixel with this index. */
IMF_FN int object_of(const uint32_t *starts, int object_count, uint32_t index)
{
    int low = 0, high = object_count - 1;
    while (low < high) {
        const int middle = low + (high - low + 1) / 2;
        if (starts[middle] <= index)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

/* Over pixels, object by object: fills in `doubts` for search_object. */
IMF_KERNEL(find_doubts, (const int32_t *, pixels), (const uint32_t *, starts), (int, object_count),
           (const float *, heights), (const uint32_t *, basin_of), (const summit_region *, regions),
           (uint32_t *, doubts), (region_counts *, counts))
{
    const summit_region *own = &regions[regions[basin_of[pixels[x]]].parent];
    if (!(own->flags & REGION_IN_DOUBT) || heights[pixels[x]] != own->top)
        return;
    const int object = object_of(starts, object_count, x);
    raise_to(&doubts[object], ~(uint32_t)(own->origin >> 32));
    raise_to(&counts->largest_search, starts[object + 1] - starts[object]);
}

/* Over pixels. `heights` may be `values`. */
IMF_KERNEL(raise_summits, (const int32_t *, pixels), (const uint8_t *, flags), (float *, heights),
           (const uint32_t *, basin_of), (const summit_region *, regions), (float, tolerance),
           (float *, values))
{
    prefetch(heights, pixels, x, 0);
    prefetch(basin_of, pixels, x, 0);
    if (flags[x] & PIXEL_STEEP)
        return;
    const int at = pixels[x];
    if (is_in_summit(regions, basin_of[at], heights[at], tolerance))
        values[at] = SUMMIT_HEIGHT;
}
