/* The slices of one node that will be read again. Each is held until its last declared read. What
 * does not fit goes to a nameless file, so that it need not be computed twice. */
#ifndef GRAPH_CACHE_H
#define GRAPH_CACHE_H

#include "graph/frame.h"

typedef struct cache_slot {
    struct cache_entry *entry; /* NULL unless the slice is in memory */
    int32_t reads_left;
    bool is_spilled, is_mask;
} cache_slot;

/* The caller sets the members up to `spill_folder`, and zeroes the rest. */
typedef struct cache {
    const imf_image *shape;
    cache_slot *slots; /* one for each slice, zeroed; they stay the caller's */
    /* It holds `window` slices whatever their size, and beyond them this many bytes of the host's
     * memory, or a share of the GPU's. */
    int64_t window;
    double host_bytes;
    const char *spill_folder; /* NULL if a slice is as cheaply made again */

    int32_t recent; /* how many more slices to hold for readers that declare nothing */
    struct cache_entry *oldest, *newest;
    int32_t count;
    bool has_file;
    int file;
} cache;

static inline bool cache_has(const cache *c, int32_t index)
{
    return c->slots[index].entry != NULL;
}

/* Returns a new reference to a slice that the cache has. */
frame cache_get(cache *c, int32_t index);

/* Takes the frame, even on failure. The slice stays at least until cache_trim. */
bool cache_put(cache *c, int32_t index, frame *f, error *err);

/* Brings a spilled slice back to memory, where it stays at least until cache_trim. */
bool cache_reload(cache *c, int32_t index, queues *q, error *err);

/* Counts one declared read as done. */
void cache_count_read(cache *c, int32_t index);

/* Drops slices that nobody will read, and spills those that do not fit. */
void cache_trim(cache *c, queues *q);

void cache_close(cache *c);

#endif
