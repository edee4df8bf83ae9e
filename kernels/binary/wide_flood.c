/* The kernels of wide_flood.h, in running order. */
#include "wide_flood.h"

enum { WORKER_THREADS = 256, CHUNK = WORKER_THREADS, SORTED_CHUNK = 16 * CHUNK };

#define WORKER_KERNEL(name, ...)                                                                   \
    IMF_TUNED_KERNEL(name, IMF_BLOCK(WORKER_THREADS, 1), IMF_TILE(1, 1), (wide_step, step),        \
                     (uint32_t *, cells), __VA_ARGS__)

/* Runs the body for the start of each of the tile's chunks in a list of `count`. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FOR_CHUNKS(first, length, count)                                                           \
    for (int worker = tile.x0; worker < tile.x1; worker++)                                         \
        for (int64_t first = worker * (length); first < (count); first += step.workers * (length))
/* NOLINTEND(bugprone-macro-parentheses) */

IMF_FN int chunk_length(int64_t first, int most, int count)
{
    return imf_min(most, count - (int)first);
}

IMF_FN int sorted_level(uint32_t cell)
{
    return cell & CELL_SUMMIT ? (int)SUMMIT_LEVEL : level_of(cell);
}

IMF_FN void count_chunk(const uint32_t *cells, const int32_t *pixels, int length, uint32_t *counts)
{
    block_sync();
    FOR_BLOCK (level, LEVEL_COUNT)
        counts[level] = 0;
    block_sync();
    FOR_BLOCK (i, length)
        shared_add(&counts[sorted_level(cells[pixels[i]])], 1);
    block_sync();
}

WORKER_KERNEL(count_levels, (const int32_t *, pixels), (int, area), (uint32_t *, totals))
{
    BLOCK_SHARED uint32_t counts[LEVEL_COUNT];
    FOR_CHUNKS (first, SORTED_CHUNK, area) {
        count_chunk(cells, pixels + first, chunk_length(first, SORTED_CHUNK, area), counts);
        FOR_BLOCK (level, LEVEL_COUNT)
            if (counts[level])
                imf_atomic_add(&totals[level], counts[level]);
    }
}

/* Also sets the summits. `places` begins as the start of each level in `sorted`. */
WORKER_KERNEL(sort_levels, (const int32_t *, pixels), (int, area), (uint32_t *, places),
              (int32_t *, sorted))
{
    BLOCK_SHARED uint32_t next[LEVEL_COUNT];
    FOR_CHUNKS (first, SORTED_CHUNK, area) {
        const int length = chunk_length(first, SORTED_CHUNK, area);
        count_chunk(cells, pixels + first, length, next);
        FOR_BLOCK (level, LEVEL_COUNT)
            if (next[level])
                next[level] = imf_atomic_add(&places[level], next[level]);
        block_sync();
        FOR_BLOCK (i, length) {
            const int at = pixels[first + i], level = sorted_level(cells[at]);
            sorted[shared_add(&next[level], 1)] = at;
            if (level == SUMMIT_LEVEL)
                cells[at] |= CELL_SET | CELL_QUEUED;
        }
    }
}

/* What one chunk adds to a list. A pixel may queue all its neighbours. */
typedef struct additions {
    uint32_t counter, place;
    int32_t items[8 * CHUNK];
} additions;

IMF_FN block_list start_additions(additions *added)
{
    block_sync();
    if (THREAD_INDEX == 0)
        added->counter = 0;
    block_sync();
    const block_list list = {added->items, &added->counter, 0};
    return list;
}

IMF_FN void append(additions *added, int32_t *list, uint32_t *length)
{
    block_sync();
    const int count = (int)added->counter;
    if (count == 0)
        return;
    if (THREAD_INDEX == 0)
        added->place = imf_atomic_add(length, count);
    block_sync();
    FOR_BLOCK (i, count)
        list[added->place + i] = added->items[i];
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the cells are written through the result. */
IMF_FN flood_object shared_terrain(wide_step step, uint32_t *cells)
{
    const flood_object all = {cells, step.width, 0, 0, 0, 0, true};
    return all;
}

/* `pixels` are those of the step's level. */
WORKER_KERNEL(queue_wide_level, (const int32_t *, pixels), (int, count), (int32_t *, queue),
              (list_lengths *, lengths))
{
    BLOCK_SHARED additions queued;
    FOR_CHUNKS (first, CHUNK, count) {
        queue_pixels(cells, pixels + first, chunk_length(first, CHUNK, count),
                     start_additions(&queued));
        append(&queued, queue, &lengths->queued[step.turn]);
    }
}

WORKER_KERNEL(set_queued_pixels, (const int32_t *, queue), (int32_t *, next_queue),
              (int32_t *, newly_set), (list_lengths *, lengths))
{
    BLOCK_SHARED additions queued, set;
    const int count = (int)lengths->queued[step.turn];
    FOR_CHUNKS (first, CHUNK, count) {
        const block_list to_queue = start_additions(&queued), to_set = start_additions(&set);
        FOR_BLOCK (i, chunk_length(first, CHUNK, count)) {
            const int at = queue[first + i];
            try_to_set(cells, at, cells[at], step.direction, to_queue, to_set);
        }
        append(&queued, next_queue, &lengths->queued[!step.turn]);
        append(&set, newly_set, &lengths->set[step.turn]);
    }
}

/* Also empties the lists that the next pass fills. */
WORKER_KERNEL(tell_wide_neighbors, (const int32_t *, newly_set), (int32_t *, next_queue),
              (list_lengths *, lengths))
{
    BLOCK_SHARED additions queued;
    const int count = (int)lengths->set[step.turn];
    if (tile.x0 == 0 && THREAD_INDEX == 0)
        lengths->queued[step.turn] = lengths->set[!step.turn] = 0;
    FOR_CHUNKS (first, CHUNK, count) {
        tell_neighbors(shared_terrain(step, cells), newly_set + first,
                       chunk_length(first, CHUNK, count), step.level, start_additions(&queued));
        append(&queued, next_queue, &lengths->queued[!step.turn]);
    }
}
