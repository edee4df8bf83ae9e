/* Decides which of an object's peaks are summits, and flattens the others.
 *
 * Candidates are taken from the highest down. Each spreads over the plateau around it, which is a
 * summit unless it touches much higher ground or a plateau already judged. One warp does an object;
 * in its loops a lane with no pixel takes pixel 0, which lies in the frame. */
#ifndef KERNELS_BINARY_PEAKS_H
#define KERNELS_BINARY_PEAKS_H

#include "common/bits.h"
#include "common/warp.h"
#include "watershed.h"

/* Copies the object's pixels to its spare list, candidates first, and returns how many are. */
IMF_FN int gather_candidates(watershed_object object)
{
    int candidates = 0, others = 0;
    for (int i = LANE; i - LANE < object.area; i += WARP_SIZE) {
        const int at = i < object.area ? object.pixels[i] : 0;
        const bool is_candidate = object.cells[at] & CELL_CANDIDATE;
        warp_sync();
        candidates = warp_append(object.spare, candidates, is_candidate, at);
        others = warp_append(object.pixels, others, at && !is_candidate, at);
    }
    warp_sync();
    for (int i = LANE; i < others; i += WARP_SIZE)
        object.spare[candidates + i] = object.pixels[i];
    warp_sync();
    return candidates;
}

/* The greater goes first. ImageJ orders by an integer, which saturates, and then by position. */
IMF_FN int64_t precedence(watershed_object object, int at)
{
    return (int64_t)imf_trunc(object.heights[at] * object.order_scale) << 32 | at;
}

IMF_FN void merge_candidates(watershed_object object, const int32_t *from, int32_t *to, int middle,
                             int end)
{
    for (int a = 0, b = middle; a < middle || b < end;) {
        const bool takes_a =
            b == end || (a < middle && precedence(object, from[a]) > precedence(object, from[b]));
        *to++ = takes_a ? from[a++] : from[b++];
    }
}

IMF_FN void sort_candidates(watershed_object object, int32_t *candidates, int count, int32_t *room)
{
    int32_t *from = candidates, *to = room;
    for (int64_t length = 1; length < count; length *= 2) {
        for (int64_t i = LANE * 2 * length; i < count; i += WARP_SIZE * 2 * length) {
            const int end = (int)(count - i < 2 * length ? count - i : 2 * length);
            merge_candidates(object, from + i, to + i, imf_min((int)length, end), end);
        }
        warp_sync();
        int32_t *merged = to;
        to = from;
        from = merged;
    }
    for (int i = LANE; from != candidates && i < count; i += WARP_SIZE)
        candidates[i] = from[i];
    warp_sync();
}

/* How far a plateau reaches below its top, and how far above it a neighbour may still join. */
#define PLATEAU_DEPTH 0.5f
#define PLATEAU_RISE  (1.1f * (ROOT_TWO / 2))

typedef struct plateau {
    int size, highest;
    bool disqualified;
} plateau;

/* A bit for each neighbour that may join a plateau or disqualify it. Most do neither, and with no
 * branches a GPU fetches all eight at once. */
IMF_FN uint32_t open_directions(watershed_object object, int at, float top)
{
    uint32_t directions = 0;
    IMF_UNROLL
    for (int direction = 0; direction < 8; direction++) {
        const int neighbor = neighbor_of(at, direction, object.stride);
        const uint32_t cell = object.cells[neighbor];
        const bool is_new = (cell != 0) & !(cell & CELL_LISTED);
        const bool is_high = object.heights[neighbor] >= top - PLATEAU_DEPTH;
        const bool is_done = cell & CELL_DONE;
        directions |= (uint32_t)(is_new & (is_high | is_done)) << direction;
    }
    return directions;
}

/* Lists the pixels about as high as `start` that are connected to it. The order of visits decides
 * the result, so this is one thread's work. */
IMF_FN plateau spread_plateau(watershed_object object, int start, int32_t *region)
{
    plateau found = {1, start, false};
    float top = object.heights[start];
    region[0] = start;
    object.cells[start] |= CELL_LISTED;
    for (int i = 0; i < found.size; i++) {
        const int at = region[i];
        for (uint32_t open = open_directions(object, at, top); open; open &= open - 1) {
            const int neighbor = neighbor_of(at, lowest_bit(open), object.stride);
            const uint32_t cell = object.cells[neighbor];
            const float height = object.heights[neighbor];
            if (cell & CELL_DONE || height > top + PLATEAU_RISE) {
                found.disqualified = true;
                break;
            }
            if (height < top - PLATEAU_DEPTH)
                continue;
            region[found.size++] = neighbor;
            object.cells[neighbor] = cell | CELL_LISTED;
            if (height > top) {
                top = height;
                found.highest = neighbor;
            }
        }
    }
    return found;
}

/* Climbs from a candidate to the top of its plateau, and returns whether that is a new summit. */
IMF_FN bool mark_summit(watershed_object object, int start, int32_t *region)
{
    for (;;) {
        const plateau found = spread_plateau(object, start, region);
        const bool is_top = found.highest == start;
        const uint32_t verdict = !is_top              ? 0
                                 : found.disqualified ? CELL_DONE
                                                      : CELL_DONE | CELL_SET;
        for (int i = 0; i < found.size; i++)
            object.cells[region[i]] ^= CELL_LISTED | verdict;
        if (is_top)
            return !found.disqualified;
        start = found.highest;
    }
}

/* Grows a region over the pixels at `level` or above, and returns whether it has met a summit or
 * a flattened peak. It then stops at once, as this last growth is undone anyway. */
IMF_FN bool grow_to_saddle(watershed_object object, int32_t *region, int *size, int level)
{
    for (int next = 0; next < *size;) {
        const int i = next + LANE;
        const int at = i < *size ? region[i] : 0;
        next = imf_min(next + WARP_SIZE, *size);
        bool at_saddle = false;
        /* In any one direction no two lanes have the same neighbour. */
        IMF_UNROLL
        for (int direction = 0; direction < 8; direction++) {
            const int neighbor = neighbor_of(at, direction, object.stride);
            const uint32_t cell = at ? object.cells[neighbor] : 0;
            const bool is_high = level_of(cell) >= level;
            const bool joins = is_high && !(cell & (CELL_LISTED | CELL_SET | CELL_FLATTENED));
            at_saddle |= cell & CELL_SET || (is_high && cell & CELL_FLATTENED);
            if (joins)
                object.cells[neighbor] = cell | CELL_LISTED;
            *size = warp_append(region, *size, joins, neighbor);
            warp_sync();
        }
        if (warp_any(at_saddle))
            return true;
    }
    return false;
}

/* Lowers a false peak to the level of its saddle. The object has a summit, so there is one. */
IMF_FN void flatten_peak(watershed_object object, int start, int32_t *region)
{
    int level = level_of(object.cells[start]), size = 1, peak_size = 1;
    warp_sync();
    if (LANE == 0) {
        region[0] = start;
        object.cells[start] |= CELL_LISTED;
    }
    warp_sync();
    for (; !grow_to_saddle(object, region, &size, level); level--)
        peak_size = size;
    for (int i = LANE; i < size; i += WARP_SIZE) {
        const uint32_t cell = object.cells[region[i]] & ~CELL_LISTED;
        object.cells[region[i]] =
            i < peak_size ? (cell & ~CELL_LEVEL) | level | CELL_FLATTENED : cell;
    }
    warp_sync();
}

/* Leaves the object's pixels in its spare list, and returns whether it has any summit. */
IMF_FN bool judge_peaks(watershed_object object)
{
    int32_t *candidates = object.spare, *region = object.pixels;
    const int count = gather_candidates(object);
    sort_candidates(object, candidates, count, region);

    bool has_summit = false;
    for (int i = 0; LANE == 0 && i < count; i++)
        if (!(object.cells[candidates[i]] & CELL_DONE))
            has_summit |= mark_summit(object, candidates[i], region);
    warp_sync();
    if (!warp_any(has_summit))
        return false;

    for (int i = 0; i < count; i++)
        if (!(object.cells[candidates[i]] & (CELL_SET | CELL_FLATTENED)))
            flatten_peak(object, candidates[i], region);
    return true;
}

#endif
