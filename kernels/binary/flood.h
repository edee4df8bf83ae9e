/* Grows an object's summits downhill, level by level, without letting any two meet.
 *
 * A level is flooded in passes, each of which grows the set pixels in one of eight directions.
 * ImageJ looks at every waiting pixel in every pass, which on a thin object takes its length
 * squared. Here a pixel that no pass could set leaves the queue until a neighbour is set. */
#ifndef KERNELS_BINARY_FLOOD_H
#define KERNELS_BINARY_FLOOD_H

#include "common/warp.h"
#include "watershed.h"

enum { FLOOD_LEVELS = 256 };

/* The directions of successive passes, from the lowest digit up. */
#define PASS_ORDER 0x62405137u

IMF_FN uint32_t set_neighbors(uint32_t cell)
{
    return cell >> CELL_NEIGHBORS_SHIFT & 0xff;
}

/* Whether a pixel has set neighbours, and setting it would join no two groups of them. */
IMF_FN bool may_be_set(uint32_t cell)
{
    /* The ring is written twice so that shifts wrap round it. A set side also fills the corners
     * next to it, and then there must be a single arc. */
    const uint32_t twice = set_neighbors(cell) * 0x101, sides = twice & 0x5555;
    const uint32_t ring = twice | sides << 1 | sides >> 1;
    const uint32_t arc_ends = ring & ~(ring >> 1) & 0xff;
    return (twice != 0) & ((arc_ends & (arc_ends - 1)) == 0);
}

/* Those left over from a higher level keep their chance only on the rim. */
IMF_FN bool waits_at(uint32_t cell, int level)
{
    const uint32_t levels_waited = level_of(cell) - level; /* wraps round for a lower one */
    return levels_waited <= (cell & CELL_RIM ? CELL_LEVEL : 0);
}

/* Sorts `from` into `to`: summits, then from the highest level down. Returns the summits' level,
 * one above the rest; ends[level] is where that level ends in `to`. */
IMF_FN int sort_by_level(watershed_object object, const int32_t *from, int32_t *to, uint32_t *ends)
{
    int top = 0;
    for (int i = LANE; i < object.area; i += WARP_SIZE)
        top = imf_max(top, level_of(object.cells[from[i]]) + 1);
    top = (int)warp_max(top);
    for (int level = LANE; level <= top; level += WARP_SIZE)
        ends[level] = 0;
    warp_sync();
    for (int i = LANE; i < object.area; i += WARP_SIZE) {
        const uint32_t cell = object.cells[from[i]];
        shared_add(&ends[cell & CELL_SET ? top : level_of(cell)], 1);
    }
    warp_sync();
    for (int level = top, start = 0; LANE == 0 && level > 0; level--) {
        const int count = (int)ends[level];
        ends[level] = start;
        start += count;
    }
    warp_sync();
    for (int i = LANE; i < object.area; i += WARP_SIZE) {
        const uint32_t cell = object.cells[from[i]];
        to[shared_add(&ends[cell & CELL_SET ? top : level_of(cell)], 1)] = from[i];
    }
    warp_sync();
    return top;
}

typedef struct flood_front {
    int level;
    int32_t *queue, *newly_set;
    int queued, newly_set_count;
} flood_front;

IMF_FN void queue_level(watershed_object object, flood_front *front, const int32_t *pixels,
                        int count)
{
    for (int i = LANE; i - LANE < count; i += WARP_SIZE) {
        const int at = i < count ? pixels[i] : 0;
        const bool is_ready = may_be_set(object.cells[at]);
        if (is_ready)
            object.cells[at] |= CELL_LISTED;
        front->queued = warp_append(front->queue, front->queued, is_ready, at);
    }
    warp_sync();
}

/* Every pixel decides from the state before the pass, as its neighbours are told only afterwards.
 * One that is set stays marked as listed, and so is never queued again. */
IMF_FN void flood_pass(watershed_object object, flood_front *front, int direction)
{
    const int count = front->queued;
    front->queued = front->newly_set_count = 0;
    for (int i = LANE; i - LANE < count; i += WARP_SIZE) {
        const int at = i < count ? front->queue[i] : 0;
        const uint32_t cell = object.cells[at];
        const bool is_ready = may_be_set(cell);
        const bool is_set = is_ready & set_neighbors(cell) >> opposite(direction);
        if (at)
            object.cells[at] = cell ^ (is_set ? CELL_SET : 0) ^ (is_ready ? 0 : CELL_LISTED);
        warp_sync();
        front->queued = warp_append(front->queue, front->queued, is_ready & !is_set, at);
        front->newly_set_count = warp_append(front->newly_set, front->newly_set_count, is_set, at);
    }
    warp_sync();
}

IMF_FN void tell_neighbors(watershed_object object, flood_front *front)
{
    for (int i = LANE; i - LANE < front->newly_set_count; i += WARP_SIZE) {
        const int at = i < front->newly_set_count ? front->newly_set[i] : 0;
        /* In any one direction no two lanes have the same neighbour. */
        IMF_UNROLL
        for (int direction = 0; direction < 8; direction++) {
            const int neighbor = neighbor_of(at, direction, object.stride);
            const uint32_t cell = at ? object.cells[neighbor] : 0;
            const bool wakes = waits_at(cell, front->level) & !(cell & (CELL_LISTED | CELL_SET));
            const uint32_t news = 1u << (CELL_NEIGHBORS_SHIFT + opposite(direction));
            if (cell)
                object.cells[neighbor] = cell | news | (wakes ? CELL_LISTED : 0);
            front->queued = warp_append(front->queue, front->queued, wakes, neighbor);
            warp_sync();
        }
    }
}

/* Takes the object's pixels from its spare list. `level_ends` has room for FLOOD_LEVELS. */
IMF_FN void flood(watershed_object object, uint32_t *level_ends)
{
    int32_t *sorted = object.pixels;
    const int top = sort_by_level(object, object.spare, sorted, level_ends);
    /* Only pixels of levels already queued can be set, so their part of `sorted` has room. */
    flood_front front = {top, object.spare, sorted, 0, (int)level_ends[top]};
    tell_neighbors(object, &front);
    while (--front.level > 0) {
        const int start = (int)level_ends[front.level + 1];
        queue_level(object, &front, sorted + start, (int)level_ends[front.level] - start);
        for (int pass = 0; front.queued > 0; pass = (pass + 1) % 8) {
            flood_pass(object, &front, PASS_ORDER >> 4 * pass & 7);
            tell_neighbors(object, &front);
        }
    }
}

#endif
