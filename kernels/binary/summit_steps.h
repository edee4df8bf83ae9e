/* The parallel steps of summits.h for one pixel or basin, in running order. Each must be done for
 * all before the next begins. The steps for a pixel leave out those that are steep. */
#ifndef KERNELS_BINARY_SUMMIT_STEPS_H
#define KERNELS_BINARY_SUMMIT_STEPS_H

#include "basins.h"
#include "common/union_find.h"
#include "summits.h"

/* Returns the least height that has the sort key of `top`. */
IMF_FN float first_with_key(summit_rules rules, float top)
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
    return ordered_value(high);
}

/* Returns the region that a basin begins as. Number 0 is never judged. */
IMF_FN summit_region lone_region(uint32_t number, float top, float lowest_rival)
{
    const summit_region alone = {number, top, {number > 0 ? lowest_rival : 0}, 0, 0, 0, {0}};
    return alone;
}

/* The pixels of a region that lie in one basin are connected through its peak, and two clusters'
 * regions never touch. So it is enough to unite basins. */
IMF_FN void join_region(int at, const float *heights, const uint32_t *basin_of, summit_rules rules,
                        summit_region *regions)
{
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

IMF_FN void add_to_region(int at, const float *values, const float *heights,
                          const uint32_t *basin_of, summit_rules rules, summit_region *regions)
{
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

typedef enum region_verdict {
    VERDICT_NO_TOP,  /* the basin does not name a region that holds its cluster's top */
    VERDICT_DECIDED, /* the region has a point if it is a summit */
    VERDICT_SEARCH,  /* a search within the region will decide it */
    VERDICT_DOUBT,   /* only a search over its object will */
} region_verdict;

IMF_FN region_verdict judge_region(uint32_t number, const float *heights, summit_rules rules,
                                   summit_region *regions)
{
    summit_region *own = &regions[number];
    point_at_root(forest_of(&regions->parent, sizeof *regions), number);
    own->point = 0;
    const bool is_in_doubt =
        own->origin ? own->flags & REGION_IN_DOUBT : may_be_risen_to(rules, own->top);
    own->flags &= ~REGION_IN_DOUBT;
    if (own->top_count == 0)
        return VERDICT_NO_TOP;
    if (is_in_doubt) {
        own->flags |= REGION_IN_DOUBT;
        return VERDICT_DOUBT;
    }

    const int32_t origin = (int32_t)own->origin;
    const bool starts_at_top = heights[origin] == own->top;
    if (origin == 0 || (starts_at_top && own->flags & REGION_BARRED))
        return VERDICT_DECIDED;
    /* Two pixels are equally near their middle, and the one that joined first is the point. */
    if (!starts_at_top || (own->top_count > 2 && rules.wants_points))
        return VERDICT_SEARCH;
    own->point = origin;
    return VERDICT_DECIDED;
}

/* Returns a region's share of the `doubt` that search_object takes, which is the greatest share. */
IMF_FN uint32_t doubt_about(const summit_region *region)
{
    return ~(uint32_t)(region->origin >> 32);
}

#endif
