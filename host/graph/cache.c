#include "graph/cache.h"

#include "base/numbers.h"
#include "graph/spill.h"

#include <stdlib.h>
#include <unistd.h>

/* Each node's cache may take this fraction of the GPU's memory. */
static const double GPU_SHARE = 1.0 / 16;

typedef struct cache_entry {
    struct cache_entry *older, *newer;
    int32_t index;
    bool is_new; /* since the last trim */
    frame frame;
} cache_entry;

static void unlink_entry(cache *c, const cache_entry *e)
{
    if (e->older)
        e->older->newer = e->newer;
    if (e->newer)
        e->newer->older = e->older;
    if (c->oldest == e)
        c->oldest = e->newer;
    if (c->newest == e)
        c->newest = e->older;
}

static void link_newest(cache *c, cache_entry *e)
{
    e->older = c->newest;
    e->newer = NULL;
    if (c->newest)
        c->newest->newer = e;
    else
        c->oldest = e;
    c->newest = e;
    e->is_new = true;
}

static void drop(cache *c, cache_entry *e)
{
    unlink_entry(c, e);
    c->slots[e->index].entry = NULL;
    c->count--;
    frame_release(&e->frame);
    free(e);
}

frame cache_get(cache *c, int32_t index)
{
    cache_entry *e = c->slots[index].entry;
    unlink_entry(c, e);
    link_newest(c, e);
    return frame_share(&e->frame);
}

bool cache_put(cache *c, int32_t index, frame *f, error *err)
{
    if (cache_has(c, index)) {
        frame_release(f);
        return true;
    }
    cache_entry *e = malloc(sizeof *e);
    if (!e) {
        frame_release(f);
        return fail_memory(err);
    }
    *e = (cache_entry){.index = index, .frame = *f};
    *f = (frame){0};
    link_newest(c, e);
    c->slots[index].entry = e;
    c->count++;
    return true;
}

bool cache_reload(cache *c, int32_t index, queues *q, error *err)
{
    frame f;
    if (!frame_new(&f, &q->cpu, c->shape, 1, err))
        return false;
    const slice into = frame_on(&f, IMF_DEVICE_CPU);
    if (!spill_read(c->file, index, &into, err)) {
        frame_release(&f);
        return false;
    }
    f.is_mask = c->slots[index].is_mask;
    return cache_put(c, index, &f, err);
}

void cache_count_read(cache *c, int32_t index)
{
    cache_slot *slot = &c->slots[index];
    if (--slot->reads_left == 0 && slot->entry && !c->recent)
        drop(c, slot->entry);
}

/* After a failure, such as a full disk, slices are computed again instead. */
static void spill(cache *c, const cache_entry *e, queues *q)
{
    error ignored;
    if (!frame_bring(&e->frame, q, IMF_DEVICE_CPU, &ignored))
        return;
    if (!c->has_file) {
        c->file = spill_open(c->spill_folder);
        c->has_file = c->file >= 0;
    }
    const slice from = frame_on(&e->frame, IMF_DEVICE_CPU);
    cache_slot *slot = &c->slots[e->index];
    slot->is_spilled = c->has_file && spill_write(c->file, e->index, &from);
    slot->is_mask = e->frame.is_mask;
    if (!slot->is_spilled)
        c->spill_folder = NULL;
}

static int64_t capacity(const cache *c, const queues *q)
{
    double bytes = c->host_bytes;
    const device *gpu = q->gpu.device;
    if (gpu && !view_is_on(c->newest->frame.colors, IMF_DEVICE_CPU))
        bytes = GPU_SHARE * (double)(gpu->memory.limit ? gpu->memory.limit : gpu->gpu.memory);
    return c->window + larger(c->recent, (int64_t)(bytes / image_slice_bytes(c->shape)));
}

void cache_trim(cache *c, queues *q)
{
    for (cache_entry *e = c->newest, *older; e && e->is_new; e = older) {
        older = e->older;
        e->is_new = false;
        if (c->slots[e->index].reads_left == 0 && !c->recent)
            drop(c, e);
    }
    while (c->oldest && c->newest && c->count > capacity(c, q)) {
        const cache_slot *slot = &c->slots[c->oldest->index];
        if (slot->reads_left > 0 && !slot->is_spilled && c->spill_folder)
            spill(c, c->oldest, q);
        drop(c, c->oldest);
    }
}

void cache_close(cache *c)
{
    while (c->oldest)
        drop(c, c->oldest);
    if (c->has_file)
        close(c->file);
    c->has_file = false;
}
