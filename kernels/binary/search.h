/* ImageJ's own search for summits, for the cases that summits.h leaves to it.
 *
 * The order of visits decides the result, so spreading is one thread's work. Searches of different
 * summits, or of different objects, touch no pixel in common and run at once. */
#ifndef KERNELS_BINARY_SEARCH_H
#define KERNELS_BINARY_SEARCH_H

#include "common/bits.h"
#include "common/warp.h"
#include "summits.h"

enum { MARK_LISTED = 1 << 0, MARK_DONE = 1 << 1 };

typedef struct search {
    summit_rules rules;
    const float *values, *heights;
    const uint32_t *basin_of;
    summit_region *regions;
    uint8_t *marks; /* for each pixel; they start at 0 */
} search;

#define SEARCH_PARAMS                                                                              \
    (summit_rules, rules), (const float *, values), (const float *, heights),                      \
        (const uint32_t *, basin_of), (summit_region *, regions), (uint8_t *, marks)

/* Over the regions listed in `searches`. */
#define SEARCH_SUMMITS                                                                             \
    search_summits, IMF_BLOCK(1, 1), IMF_TILE(1, 1), SEARCH_PARAMS, (const uint32_t *, searches),  \
        (int32_t *, queues)

/* Over objects, a warp to each. The last two lists are laid out alike, from `starts`. */
#define SEARCH_OBJECTS                                                                             \
    search_objects, IMF_BLOCK(GPU_WARP_SIZE, 1), IMF_TILE(1, 1), SEARCH_PARAMS,                    \
        (const uint32_t *, doubts), (const uint32_t *, starts), (int32_t *, pixels),               \
        (int32_t *, candidates)

IMF_FN summit_region *region_at(search s, int at)
{
    return &s.regions[s.regions[s.basin_of[at]].parent];
}

/* Returns a bit for each neighbour that may join a region or disqualify it. Most do neither, and
 * with no branches a GPU fetches all eight at once. */
IMF_FN uint32_t open_directions(search s, int at, float top)
{
    uint32_t directions = 0;
    IMF_UNROLL
    for (int direction = 0; direction < 8; direction++) {
        const int neighbor = neighbor_of(at, direction, s.rules.width);
        const bool is_high = s.heights[neighbor] >= top - s.rules.tolerance;
        const uint8_t marks = s.marks[neighbor];
        directions |= (uint32_t)((marks == MARK_DONE) | (is_high & (marks == 0))) << direction;
    }
    return directions;
}

typedef struct spread {
    int size;
    int highest; /* the first pixel that joined at the top's height */
    uint32_t top_count;
    bool is_disqualified;
} spread;

/* Takes in the neighbours of one pixel. As in ImageJ, one that disqualifies the region hides those
 * after it. */
IMF_FN void spread_from(search s, int at, int32_t *queue, spread *found)
{
    float top = s.heights[found->highest];
    for (uint32_t open = open_directions(s, at, top); open; open &= open - 1) {
        const int neighbor = neighbor_of(at, lowest_bit(open), s.rules.width);
        const float height = s.heights[neighbor];
        if (s.marks[neighbor] == MARK_DONE || height > top + s.rules.rise) {
            found->is_disqualified = true;
            return;
        }
        if (height < top - s.rules.tolerance)
            continue;
        queue[found->size++] = neighbor;
        s.marks[neighbor] = MARK_LISTED;
        if (height > top) {
            top = height;
            found->highest = neighbor;
        }
        found->top_count += height == top;
        if (is_barred(s.rules, neighbor, height, top)) {
            found->is_disqualified = true;
            return;
        }
    }
}

/* Returns, of the listed pixels as high as the first, the nearest to their mean position. */
IMF_FN int central_top(search s, const int32_t *queue, spread found)
{
    const float top = s.heights[queue[0]];
    int64_t sum_x = 0, sum_y = 0;
    for (int i = 0; i < found.size; i++) {
        if (s.heights[queue[i]] != top)
            continue;
        sum_x += column_of(queue[i], s.rules.width);
        sum_y += row_of(queue[i], s.rules.width);
    }
    const double mean_x = (double)sum_x / found.top_count, mean_y = (double)sum_y / found.top_count;

    int nearest = 0;
    double least = IMF_INFINITY;
    for (int i = 0; i < found.size; i++) {
        if (s.heights[queue[i]] != top)
            continue;
        const double dx = mean_x - column_of(queue[i], s.rules.width);
        const double dy = mean_y - row_of(queue[i], s.rules.width);
        if (dx * dx + dy * dy < least) {
            least = dx * dx + dy * dy;
            nearest = queue[i];
        }
    }
    return nearest;
}

/* Spreads from a candidate, afresh from each higher top that it meets, and records the summit if it
 * ends on one. It stops early if it has met `all_tops` pixels at the top's height; 0 is never. */
IMF_FN void search_from(search s, int candidate, uint32_t all_tops, int32_t *queue)
{
    for (int start = candidate;;) {
        spread found = {1, start, 1, false};
        queue[0] = start;
        s.marks[start] = MARK_LISTED;
        for (int i = 0; i < found.size && found.top_count != all_tops; i++)
            spread_from(s, queue[i], queue, &found);

        const bool has_risen = found.highest != start;
        for (int i = 0; i < found.size; i++)
            s.marks[queue[i]] = has_risen ? 0 : MARK_DONE;
        if (has_risen) {
            start = found.highest;
            continue;
        }
        if (!found.is_disqualified) {
            region_at(s, start)->point = central_top(s, queue, found);
            region_at(s, start)->origin = precedence(s.rules, s.heights, candidate);
        }
        return;
    }
}

IMF_FN void search_summit(search s, const summit_region *summit, int32_t *queues)
{
    const int origin = (int32_t)summit->origin;
    /* From the top, only the point is not yet known. */
    const uint32_t all_tops = s.heights[origin] == summit->top ? summit->top_count : 0;
    search_from(s, origin, all_tops, queues + summit->queue_start);
}

/* Lists the candidates with at least this key, and forgets the summits that they will decide. */
IMF_FN int gather_candidates(search s, int32_t least_key, const int32_t *pixels, int area,
                             int32_t *candidates)
{
    int count = 0;
    for (int i = LANE; i - LANE < area; i += WARP_SIZE) {
        const int at = pixels[imf_min(i, area - 1)];
        const bool is_high = i < area && sort_key(s.rules, s.heights[at]) >= least_key;
        if (is_high && s.heights[at] == region_at(s, at)->top)
            region_at(s, at)->point = 0;
        const bool is_wanted = is_high && is_candidate(s.rules, s.values, s.heights, at);
        count = warp_append(candidates, count, is_wanted, at);
    }
    warp_sync();
    return count;
}

IMF_FN void merge_candidates(search s, const int32_t *from, int32_t *to, int middle, int end)
{
    int a = 0, b = middle;
    while (a < middle && b < end) {
        if (precedence(s.rules, s.heights, from[a]) > precedence(s.rules, s.heights, from[b]))
            *to++ = from[a++];
        else
            *to++ = from[b++];
    }
    while (a < middle)
        *to++ = from[a++];
    while (b < end)
        *to++ = from[b++];
}

/* Sorts the first of two lists by merging back and forth. Either may end up with the result. */
IMF_FN void sort_candidates(search s, int count, int32_t **sorted, int32_t **spare)
{
    for (int64_t length = 1; length < count; length *= 2) {
        int32_t *from = *sorted, *to = *spare;
        for (int64_t i = LANE * 2 * length; i < count; i += WARP_SIZE * 2 * length) {
            const int end = (int)(count - i < 2 * length ? count - i : 2 * length);
            merge_candidates(s, from + i, to + i, imf_min((int)length, end), end);
        }
        warp_sync();
        *sorted = to;
        *spare = from;
    }
}

/* `doubt` is the complement of the least key of the object's summits that are in doubt, or 0. The
 * two lists have room for `area` pixels, and `queue` may be `pixels`. */
IMF_FN void search_object(search s, uint32_t doubt, const int32_t *pixels, int area,
                          int32_t *candidates, int32_t *queue)
{
    if (doubt == 0)
        return;
    const int count = gather_candidates(s, (int32_t)~doubt, pixels, area, candidates);
    sort_candidates(s, count, &candidates, &queue);
    for (int i = 0; LANE == 0 && i < count; i++)
        if (s.marks[candidates[i]] != MARK_DONE)
            search_from(s, candidates[i], 0, queue);
}

#endif
