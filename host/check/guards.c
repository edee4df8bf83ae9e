#include "check/guards.h"

#include <stdlib.h>
#include <string.h>

/* A guard is whole pages, which keeps a block's alignment, and holds a few of the widest rows. */
enum { GUARD_BYTES = 16 << 10 };

typedef struct guarded_block {
    struct guarded_block *next;
    queue *queue;
    uint8_t *data; /* with a guard before and after it */
    size_t size;
    uint8_t poison;
    uint8_t *original;          /* a copy of what it must hold, or NULL */
    imf_buffer original_planes; /* to name a pixel by */
} guarded_block;

typedef struct guarded_device {
    queue *queue;
    bool (*allocate)(pool *p, size_t bytes, void **data, error *err);
    void (*deallocate)(pool *p, void *data);
} guarded_device;

/* Slices are read ahead on another thread, which takes memory too. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static guarded_device devices[2 * MAX_RUNGS];
static size_t device_count;
static guarded_block *guarded_blocks;
static verdict *findings;
static uint8_t run_poison;
static int fault_count;

static imf_buffer bytes_at(uint8_t *data, size_t size)
{
    return (imf_buffer){data, (int64_t)size, (int64_t)size, (int32_t)size, 1, 1, IMF_U8};
}

/* Returns a copy to free; or NULL if the device is lost or memory ran out. */
static uint8_t *download(const guarded_block *g, int64_t offset, size_t size)
{
    uint8_t *copy = malloc(size);
    const imf_buffer to = bytes_at(copy, size), from = bytes_at(g->data + offset, size);
    error err;
    if (copy && g->queue->device->ops->copy(g->queue, &to, &from, COPY_TO_HOST, NULL, &err))
        return copy;
    free(copy);
    return NULL;
}

/* Where an address lies in some planes, or would if they went on. */
static position position_in(const imf_buffer *planes, const uint8_t *address)
{
    const int64_t size = imf_type_size(planes->type);
    int64_t offset = address - (const uint8_t *)planes->data;
    position at = {0};
    if (offset > 0 && planes->stride > 0)
        at.plane =
            offset / planes->stride < planes->depth ? offset / planes->stride : planes->depth - 1;
    offset -= at.plane * planes->stride;
    if (planes->pitch > 0 && (planes->height > 1 || offset <= -planes->pitch))
        at.y = offset / planes->pitch;
    offset -= at.y * planes->pitch;
    at.x = (offset < 0 ? offset - size + 1 : offset) / size;
    return at;
}

/* The offset of the first byte of a guard that is not poison, or GUARD_BYTES. */
static size_t first_damage(const guarded_block *g, int64_t start)
{
    uint8_t *guard = download(g, start, GUARD_BYTES);
    size_t at = GUARD_BYTES;
    if (guard && (guard[0] != g->poison || memcmp(guard, guard + 1, GUARD_BYTES - 1) != 0))
        for (at = 0; guard[at] == g->poison;)
            at++;
    free(guard);
    return at;
}

static void inspect_guard(const guarded_block *g, int64_t start, const imf_buffer *planes)
{
    const size_t damage = first_damage(g, start);
    if (damage == GUARD_BYTES)
        return;
    fault_count++;
    const char *side = start < 0 ? "before the start" : "past the end";
    if (planes) {
        const position at = position_in(planes, g->data + start + damage);
        verdict_find(findings, FAULT_OUT_OF_BOUNDS, &at, "it wrote %s of a buffer of %d x %d x %d",
                     side, planes->width, planes->height, planes->depth);
    } else {
        verdict_find(findings, FAULT_OUT_OF_BOUNDS, NULL, "it wrote %s of %zu bytes of memory",
                     side, g->size);
    }
}

static void inspect_contents(const guarded_block *g)
{
    uint8_t *now = download(g, 0, g->size);
    if (now && memcmp(now, g->original, g->size) != 0) {
        size_t offset = 0;
        while (now[offset] == g->original[offset])
            offset++;
        const position at = position_in(&g->original_planes, g->data + offset);
        verdict_find(findings, FAULT_CHANGED_INPUT, &at, "it wrote to its input");
        fault_count++;
    }
    free(now);
}

static void inspect(const guarded_block *g, const imf_buffer *planes)
{
    inspect_guard(g, -GUARD_BYTES, planes);
    inspect_guard(g, (int64_t)g->size, planes);
    if (g->original)
        inspect_contents(g);
}

/* The link to the block that an address lies in, or to NULL. */
static guarded_block **link_to(const void *address)
{
    guarded_block **link = &guarded_blocks;
    while (*link && (uintptr_t)address - (uintptr_t)(*link)->data >= (*link)->size)
        link = &(*link)->next;
    return link;
}

static const guarded_device *device_of(const pool *p)
{
    const guarded_device *d = devices;
    while (&d->queue->device->memory != p)
        d++;
    return d;
}

static bool allocate(pool *p, size_t bytes, void **data, error *err)
{
    const guarded_device *d = device_of(p);
    const size_t whole_size = bytes + (size_t)2 * GUARD_BYTES;
    if (!d->allocate(p, whole_size, data, err))
        return false;
    if (!*data)
        return true;

    const imf_buffer whole = bytes_at(*data, whole_size);
    guarded_block *g = malloc(sizeof *g);
    if (!g) {
        d->deallocate(p, *data);
        return fail_memory(err);
    }
    if (!d->queue->device->ops->fill(d->queue, &whole, run_poison, err)) {
        free(g);
        d->deallocate(p, *data);
        return false;
    }
    *data = (uint8_t *)*data + GUARD_BYTES;
    pthread_mutex_lock(&lock);
    *g = (guarded_block){guarded_blocks, d->queue, *data, bytes, .poison = run_poison};
    guarded_blocks = g;
    pthread_mutex_unlock(&lock);
    return true;
}

static void deallocate(pool *p, void *data)
{
    pthread_mutex_lock(&lock);
    guarded_block **link = link_to(data), *g = *link;
    inspect(g, NULL);
    *link = g->next;
    pthread_mutex_unlock(&lock);
    device_of(p)->deallocate(p, g->data - GUARD_BYTES);
    free(g->original);
    free(g);
}

void guards_install(queue *q)
{
    pool *p = &q->device->memory;
    devices[device_count++] = (guarded_device){q, p->allocate, p->deallocate};
    p->allocate = allocate;
    p->deallocate = deallocate;
    p->disabled = true;
}

void guards_begin(verdict *v, uint8_t poison)
{
    findings = v;
    run_poison = poison;
    fault_count = 0;
}

int guards_fault_count(void)
{
    return fault_count;
}

void guards_set_read_only(const imf_buffer *buffer)
{
    pthread_mutex_lock(&lock);
    guarded_block *g = *link_to(buffer->data);
    if (g && !g->original) {
        g->original = download(g, 0, g->size);
        g->original_planes = *buffer;
    }
    pthread_mutex_unlock(&lock);
}

void guards_inspect(const imf_buffer *buffer)
{
    pthread_mutex_lock(&lock);
    const guarded_block *g = *link_to(buffer->data);
    if (g)
        inspect(g, buffer);
    pthread_mutex_unlock(&lock);
}

bool guards_share_block(const imf_buffer *a, const imf_buffer *b)
{
    pthread_mutex_lock(&lock);
    const guarded_block *g = *link_to(a->data);
    const bool shared = g && g == *link_to(b->data);
    pthread_mutex_unlock(&lock);
    return shared;
}
