/* A kernel for each step of summit_steps.h, and the table of heights that keeps rivals few. */
#include "summit_steps.h"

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
    prefetch(heights, pixels, x, y + 1, rules.width);
    prefetch(values, pixels, x, y + 1, rules.width);
    const int at = listed_pixel(pixels, x, y, rules.width);
    if (imf_is_nan(heights[at]) || may_be_in_table(table, heights[at]) ||
        !is_candidate(rules, values, heights, at))
        return;
    set_shared_bits(&table[height_word(heights[at])], height_bit(heights[at]));
    raise_to(&counts->has_candidates, 1);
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
    return first_with_key(rules, top);
}

/* Over basins, from number 0, like the next. */
IMF_KERNEL(take_cluster_tops, (const basin *, basins), (float *, tops))
{
    tops[x] = cluster_top(basins, x);
}

IMF_KERNEL(start_regions, (const float *, tops), (summit_rules, rules), (const uint32_t *, table),
           (summit_region *, regions))
{
    const float top = tops[x];
    regions[x] =
        lone_region(x, top, x > 0 && top < IMF_INFINITY ? lowest_rival(rules, table, top) : top);
}

/* Over pixels. */
IMF_KERNEL(join_regions, (const int32_t *, pixels), (const float *, heights),
           (const uint32_t *, basin_of), (summit_rules, rules), (summit_region *, regions))
{
    prefetch(heights, pixels, x, y, rules.width);
    prefetch(basin_of, pixels, x, y, rules.width);
    const int at = listed_pixel(pixels, x, y, rules.width);
    if (basin_of[at] > STEEP_BASIN)
        join_region(at, heights, basin_of, rules, regions);
}

/* Over pixels. */
IMF_KERNEL(measure_regions, (const int32_t *, pixels), (const float *, values),
           (const float *, heights), (const uint32_t *, basin_of), (summit_rules, rules),
           (summit_region *, regions))
{
    prefetch(heights, pixels, x, y, rules.width);
    prefetch(basin_of, pixels, x, y, rules.width);
    const int at = listed_pixel(pixels, x, y, rules.width);
    if (basin_of[at] > STEEP_BASIN)
        add_to_region(at, values, heights, basin_of, rules, regions);
}

/* Over basins: decides each region, or lists it in `searches`, or leaves it in doubt. */
IMF_KERNEL(judge_regions, (const float *, heights), (summit_rules, rules),
           (summit_region *, regions), (uint32_t *, searches), (region_counts *, counts))
{
    const region_verdict verdict = judge_region(x, heights, rules, regions);
    if (verdict != VERDICT_NO_TOP)
        imf_atomic_add(&counts->possible_summits, 1);
    if (verdict == VERDICT_DOUBT)
        imf_atomic_add(&counts->doubts, 1);
    if (verdict != VERDICT_SEARCH)
        return;
    const uint32_t area = regions[x].area;
    regions[x].queue_start = imf_atomic_add(&counts->searched_area, area);
    searches[imf_atomic_add(&counts->searches, 1)] = x;
    raise_to(&counts->largest_search, area);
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

/* Over the list of pixels by object: fills in `doubts` for search_object. */
IMF_KERNEL(find_doubts, (const int32_t *, pixels), (const uint32_t *, starts), (int, object_count),
           (const float *, heights), (const uint32_t *, basin_of), (const summit_region *, regions),
           (uint32_t *, doubts), (region_counts *, counts))
{
    const summit_region *own = &regions[regions[basin_of[pixels[x]]].parent];
    if (!(own->flags & REGION_IN_DOUBT) || heights[pixels[x]] != own->top)
        return;
    const int object = object_of(starts, object_count, x);
    raise_to(&doubts[object], doubt_about(own));
    raise_to(&counts->largest_search, starts[object + 1] - starts[object]);
}

/* Over pixels. `heights` may be `values`. */
IMF_KERNEL(raise_summits, (const int32_t *, pixels), (float *, heights),
           (const uint32_t *, basin_of), (const summit_region *, regions), (summit_rules, rules),
           (float *, values))
{
    prefetch(heights, pixels, x, y, rules.width);
    prefetch(basin_of, pixels, x, y, rules.width);
    const int at = listed_pixel(pixels, x, y, rules.width);
    if (is_in_summit(regions, basin_of[at], heights[at], rules.tolerance))
        values[at] = SUMMIT_HEIGHT;
}
