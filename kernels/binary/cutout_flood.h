/* The flood of flood.h for one cutout, by one block. Objects do not affect each other, because each
 * level starts in the same direction and runs until nothing more can change.
 *
 * ImageJ looks at every waiting pixel in every pass, which on a thin object takes its length
 * squared. Here a pixel that no pass could set leaves the queue until a neighbour is set. */
#ifndef KERNELS_BINARY_CUTOUT_FLOOD_H
#define KERNELS_BINARY_CUTOUT_FLOOD_H

#include "common/bits.h"
#include "common/warp.h"
#include "flood.h"

/* A pixel's state. It is 0 outside the terrain. */
enum {
    CELL_LEVEL = 0xff, /* 0 for a summit */
    CELL_SUMMIT = 1 << 8,
    CELL_RIM = 1 << 9,        /* has a neighbour outside the terrain */
    CELL_QUEUED = 1 << 10,    /* stays so once the pixel is set */
    CELL_SET = 1 << 11,       /* is in the result */
    CELL_NEIGHBORS_SHIFT = 16 /* a bit for each direction in which the neighbour is set */
};

/* Returns the cell that a pixel begins with. */
IMF_FN uint32_t cell_of_pixel(int at, int level, const float *values, int width)
{
    bool is_rim = false;
    IMF_UNROLL
    for (int direction = 0; direction < 8; direction++)
        is_rim |= imf_is_nan(values[neighbor_of(at, direction, width)]);
    if (level == SUMMIT_LEVEL)
        return CELL_SUMMIT | CELL_SET | CELL_QUEUED;
    return level | (is_rim && level > 0 ? CELL_RIM : 0);
}

typedef struct flood_object {
    uint32_t *cells;
    int32_t width, area;
    const int32_t *pixels;
    int32_t *sorted, *queue; /* with room for `area` pixels */
} flood_object;

/* What the threads of a block share. */
typedef struct flood_counters {
    uint32_t level_ends[TOP_LEVEL + 2]; /* in `sorted`; the summits come first, as the top level */
    uint32_t queued, set;               /* how many pixels have ever been added to each list */
} flood_counters;

/* A list that the block's threads add to at once. Its counter only grows, so that emptying the list
 * takes no barrier. */
typedef struct block_list {
    int32_t *items;
    uint32_t *counter;
    uint32_t base; /* the counter when the list was last emptied */
} block_list;

IMF_FN void add_to_list(block_list list, int at)
{
    list.items[shared_add(list.counter, 1) - list.base] = at;
}

/* Empties a list and returns the length that it had. Its items stay until they are overwritten.
 * There must be a barrier before the next addition. */
IMF_FN int take_list(block_list *list)
{
    block_sync();
    const uint32_t length = *list->counter - list->base;
    list->base += length;
    return (int)length;
}

/* Sets bits in a cell, and returns what the cell held. */
IMF_FN uint32_t add_to_cell(uint32_t *cell, uint32_t bits)
{
#if IMF_GPU
    return atomicOr(cell, bits);
#else
    const uint32_t held = *cell;
    *cell = held | bits;
    return held;
#endif
}

IMF_FN int level_of(uint32_t cell)
{
    return (int)(cell & CELL_LEVEL);
}

IMF_FN uint32_t set_neighbors(uint32_t cell)
{
    return cell >> CELL_NEIGHBORS_SHIFT;
}

/* Returns whether a pixel has set neighbours, and setting it would join no two groups of them. */
IMF_FN bool may_be_set(uint32_t cell)
{
    /* The ring is written twice so that shifts wrap round it. A set side also fills the corners
     * next to it, and then there must be a single arc. */
    const uint32_t twice = set_neighbors(cell) * 0x101, sides = twice & 0x5555;
    const uint32_t ring = twice | sides << 1 | sides >> 1;
    const uint32_t arc_ends = ring & ~(ring >> 1) & 0xff;
    return (twice != 0) & ((arc_ends & (arc_ends - 1)) == 0);
}

/* A pixel waits at its own level. Only on the rim does it go on waiting at lower ones. */
IMF_FN bool waits_at(uint32_t cell, int level)
{
    const uint32_t levels_waited = level_of(cell) - level; /* wraps round for a lower one */
    return levels_waited <= (cell & CELL_RIM ? CELL_LEVEL : 0);
}

/* Returns a level above all of the object's. */
IMF_FN int level_for_summits(flood_object object)
{
    int top = 0;
    FOR_BLOCK (i, object.area)
        top = imf_max(top, level_of(object.cells[object.pixels[i]]) + 1);
    return (int)block_max64(top);
}

/* Sorts the pixels from the highest level down. */
IMF_FN void sort_by_level(flood_object object, int top, uint32_t *ends)
{
    for (int level = THREAD_INDEX; level <= top; level += BLOCK_SIZE)
        ends[level] = 0;
    block_sync();
    for (int i = THREAD_INDEX; i < object.area; i += BLOCK_SIZE) {
        const uint32_t cell = object.cells[object.pixels[i]];
        shared_add(&ends[cell & CELL_SUMMIT ? top : level_of(cell)], 1);
    }
    block_sync();
    for (int level = top, start = 0; THREAD_INDEX == 0 && level >= 0; level--) {
        const int count = (int)ends[level];
        ends[level] = start;
        start += count;
    }
    block_sync();
    for (int i = THREAD_INDEX; i < object.area; i += BLOCK_SIZE) {
        const int at = object.pixels[i];
        const uint32_t cell = object.cells[at];
        object.sorted[shared_add(&ends[cell & CELL_SUMMIT ? top : level_of(cell)], 1)] = at;
    }
    block_sync();
}

IMF_FN void queue_pixels(uint32_t *cells, const int32_t *pixels, int count, block_list queue)
{
    block_sync();
    FOR_BLOCK (i, count) {
        const int at = pixels[i];
        if (!may_be_set(cells[at]))
            continue;
        cells[at] |= CELL_QUEUED;
        add_to_list(queue, at);
    }
}

IMF_FN void try_to_set(uint32_t *cells, int at, uint32_t cell, int direction, block_list queue,
                       block_list newly_set)
{
    if (!may_be_set(cell)) {
        cells[at] = cell & ~CELL_QUEUED;
    } else if (set_neighbors(cell) >> opposite(direction) & 1) {
        cells[at] = cell | CELL_SET;
        add_to_list(newly_set, at);
    } else {
        add_to_list(queue, at);
    }
}

/* Goes through the `count` pixels that the queue held, and puts back those that another direction
 * may set. Each decides from the state before the pass, as its neighbours are told afterwards. */
IMF_FN void flood_pass(flood_object object, int direction, int count, block_list queue,
                       block_list newly_set)
{
    for (int i = THREAD_INDEX; i - THREAD_INDEX < count; i += BLOCK_SIZE) {
        const int at = i < count ? queue.items[i] : 0;
        const uint32_t cell = object.cells[at];
        block_sync();
        if (at != 0)
            try_to_set(object.cells, at, cell, direction, queue, newly_set);
    }
}

/* Returns the bits to add to a cell that lies in `direction` from a pixel just set. */
IMF_FN uint32_t bits_for_neighbor(uint32_t cell, int direction, int level)
{
    const uint32_t neighbor = cell ? 1u << (CELL_NEIGHBORS_SHIFT + opposite(direction)) : 0;
    return neighbor | (waits_at(cell, level) ? CELL_QUEUED : 0);
}

/* Each step is made in all directions before the next, and without branches, so that a GPU waits
 * for memory once and not eight times. */
IMF_FN void tell_neighbors(flood_object object, const int32_t *newly_set, int count, int level,
                           block_list queue)
{
    FOR_BLOCK (i, count) {
        const int at = newly_set[i];
        uint32_t added[8], held[8], queued = 0;
        IMF_UNROLL
        for (int direction = 0; direction < 8; direction++)
            added[direction] = bits_for_neighbor(
                object.cells[neighbor_of(at, direction, object.width)], direction, level);
        IMF_UNROLL
        for (int direction = 0; direction < 8; direction++)
            held[direction] = add_to_cell(&object.cells[neighbor_of(at, direction, object.width)],
                                          added[direction]);
        IMF_UNROLL
        for (int direction = 0; direction < 8; direction++)
            queued |= (added[direction] & ~held[direction] & CELL_QUEUED) / CELL_QUEUED
                      << direction;
        if (!queued)
            continue;
        int32_t *place = queue.items + (shared_add(queue.counter, count_bits(queued)) - queue.base);
        for (; queued; queued &= queued - 1)
            *place++ = neighbor_of(at, lowest_bit(queued), object.width);
    }
}

IMF_FN void flood_cutout(flood_object object, flood_counters *shared)
{
    const uint32_t *ends = shared->level_ends;
    if (THREAD_INDEX == 0)
        shared->queued = shared->set = 0;
    const int top = level_for_summits(object);
    sort_by_level(object, top, shared->level_ends);

    /* Only pixels of levels already queued can be set, so their part of `sorted` has room. */
    block_list queue = {object.queue, &shared->queued, 0};
    block_list newly_set = {object.sorted, &shared->set, 0};
    tell_neighbors(object, object.sorted, (int)ends[top], top, queue);
    for (int level = top - 1; level > 0; level--) {
        queue_pixels(object.cells, object.sorted + ends[level + 1],
                     (int)(ends[level] - ends[level + 1]), queue);
        for (int pass = 0, count; (count = take_list(&queue)) > 0; pass = (pass + 1) % 8) {
            flood_pass(object, direction_of_pass(pass), count, queue, newly_set);
            tell_neighbors(object, newly_set.items, take_list(&newly_set), level, queue);
        }
    }
}

#endif
