/* The summits of a terrain, as ImageJ's MaximumFinder finds them.
 *
 * ImageJ sorts the local maxima, its candidates, from the highest down. From each it spreads over
 * the pixels within a tolerance of its height. That region is a summit unless it meets higher
 * ground or an earlier region. In an exact order this gives just the regions that hold the top of
 * their cluster (see basins.h), and summit_steps.h finds all those at once.
 *
 * But ImageJ sorts by an integer key, which nearby heights may share. A lower candidate with the
 * key of a summit's top is its rival: it may go first, and then move the summit's point or spoil
 * the summit. search.h repeats ImageJ's own search, where a point or a rival calls for it:
 *
 *     within one summit   if no rival's region can cross the summit's edge
 *     over its object     otherwise, down to that key; the summit is said to be in doubt */
#ifndef KERNELS_BINARY_SUMMITS_H
#define KERNELS_BINARY_SUMMITS_H

#include "terrain.h"

/* Which of a region's pixels keep it from being a summit by lying on the image's border. */
enum { BORDER_BARS_NONE, BORDER_BARS_TOP, BORDER_BARS_ANY };

typedef struct summit_rules {
    int32_t width, height;
    imf_rect candidate_area;
    float least_candidate;
    float tolerance; /* how far a region reaches below its top */
    float rise;      /* how far above its top a pixel may be and become the new top */
    float key_offset, key_scale;
    int32_t border;       /* BORDER_BARS_ */
    int32_t wants_points; /* if not, a summit's point is any of its pixels */
} summit_rules;

enum { REGION_BARRED = 1 << 0, REGION_IN_DOUBT = 1 << 1 };

/* Each basin has one of these. A region is the connected pixels within the tolerance of their
 * cluster's top. It is named by its first basin, which holds its fields. A quarter of the pixels
 * may be basins, so the unions save room: each has its second meaning once the region is judged. */
typedef struct summit_region {
    uint32_t parent; /* in a union-find, and then the basin's summit_region */
    float top;       /* of the basin's cluster */
    union {
        float lowest_rival; /* no rival of that top is lower */
        int32_t point;      /* 0 unless it names a summit */
    };

    /* Of a region. */
    uint32_t flags;
    uint64_t origin;    /* the precedence of its first candidate with the top's key, or 0 */
    uint32_t top_count; /* of its pixels that are as high as `top` */
    union {
        uint32_t area;
        uint32_t queue_start; /* where a search within it may list its pixels */
    };
} summit_region;

/* What the host needs to know of the regions. */
typedef struct region_counts {
    uint32_t has_candidates;
    uint32_t possible_summits, doubts;
    uint32_t searches, searched_area; /* within summits */
    uint32_t largest_search;          /* the area of a summit or object that must be searched */
} region_counts;

/* The words in a table that has a bit for each candidate's height. Heights may share a bit. */
enum { HEIGHT_TABLE_WORDS = 1 << 17 };

/* ImageJ sorts maxima by integer keys, over which it spreads the range of the heights. */
#define SORT_KEY_RANGE 2e9f

IMF_FN int32_t sort_key(summit_rules rules, float height)
{
    return imf_trunc((height - rules.key_offset) * rules.key_scale);
}

/* The candidate with the greater precedence goes first. Its low half is the pixel. */
IMF_FN uint64_t precedence(summit_rules rules, const float *heights, int at)
{
    return (uint64_t)sort_key(rules, heights[at]) << 32 | (uint32_t)at;
}

/* `heights` may refine `values`, and a neighbour overlooks a pixel only if it is greater in both.
 */
IMF_FN bool is_candidate(summit_rules rules, const float *values, const float *heights, int at)
{
    bool is_overlooked = false;
    IMF_UNROLL
    for (int direction = 0; direction < 8; direction++) {
        const int neighbor = neighbor_of(at, direction, rules.width);
        is_overlooked |= (values[neighbor] > values[at]) & (heights[neighbor] > heights[at]);
    }
    if (is_overlooked || values[at] < rules.least_candidate)
        return false;
    const imf_rect area = rules.candidate_area;
    const int x = column_of(at, rules.width) - area.x, y = row_of(at, rules.width) - area.y;
    return x >= 0 && y >= 0 && x < area.width && y < area.height;
}

IMF_FN bool is_barred(summit_rules rules, int at, float height, float top)
{
    if (rules.border == BORDER_BARS_NONE || (rules.border == BORDER_BARS_TOP && height < top))
        return false;
    return is_on_border(at, rules.width, rules.height);
}

/* `number` is that of the pixel's basin. */
IMF_FN bool is_in_summit(const summit_region *regions, uint32_t number, float height,
                         float tolerance)
{
    return height >= regions[number].top - tolerance && regions[regions[number].parent].point != 0;
}

#endif
