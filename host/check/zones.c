#include "check/zones.h"

#include <stdlib.h>
#include <string.h>

/* Whole pages, which keeps a block's alignment, and a few of the widest rows that are tried. */
enum { GUARD_BYTES = 16 << 10 };

typedef struct zone {
    struct zone *next;
    queue *queue;
    uint8_t *data; /* with a guard before and after it */
    size_t size;
    uint8_t poison;
    uint8_t *sealed;          /* a copy of what it must hold, or NULL */
    imf_buffer sealed_planes; /* to name a pixel by */
} zone;

typedef struct guarded_device {
    queue *queue;
    bool (*allocate)(pool *p, size_t bytes, void **data, error *err);
    void (*deallocate)(pool *p, void *data);
} guarded_device;

/* Slices are read ahead on another thread, which takes memory too. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static guarded_device devices[2 * MAX_RUNGS];
static size_t device_count;
static zone *zones;
static verdict *findings;
static uint8_t run_poison;
static int fault_count;

static imf_buffer bytes_at(uint8_t *data, size_t size)
{
    return (imf_buffer){data, (int64_t)size, (int64_t)size, (int32_t)size, 1, 1, IMF_U8};
}

/* A copy to free; or NULL, if the device is lost or memory ran out, and nothing is inspected. */
static uint8_t *download(const zone *z, int64_t offset, size_t size)
{
    uint8_t *copy = malloc(size);
    const imf_buffer to = bytes_at(copy, size), from = bytes_at(z->data + offset, size);
    error err;
    if (copy && z->queue->device->ops->copy(z->queue, &to, &from, COPY_TO_HOST, NULL, &err))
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
static size_t first_damage(const zone *z, int64_t start)
{
    uint8_t *guard = download(z, start, GUARD_BYTES);
    size_t at = GUARD_BYTES;
    if (guard && (guard[0] != z->poison || memcmp(guard, guard + 1, GUARD_BYTES - 1) != 0))
        for (at = 0; guard[at] == z->poison;)
            at++;
    free(guard);
    return at;
}

static void inspect_guard(const zone *z, int64_t start, const imf_buffer *planes)
{
    const size_t damage = first_damage(z, start);
    if (damage == GUARD_BYTES)
        return;
    fault_count++;
    const char *side = start < 0 ? "before the start" : "past the end";
    if (planes) {
        const position at = position_in(planes, z->data + start + damage);
        verdict_find(findings, FAULT_OUT_OF_BOUNDS, &at, "it wrote %s of a buffer of %d x %d x %d",
                     side, planes->width, planes->height, planes->depth);
    } else {
        verdict_find(findings, FAULT_OUT_OF_BOUNDS, NULL, "it wrote %s of %zu bytes of memory",
                     side, z->size);
    }
}

static void inspect_seal(const zone *z)
{
    uint8_t *now = download(z, 0, z->size);
    if (now && memcmp(now, z->sealed, z->size) != 0) {
        size_t offset = 0;
        while (now[offset] == z->sealed[offset])
            offset++;
        const position at = position_in(&z->sealed_planes, z->data + offset);
        verdict_find(findings, FAULT_CHANGED_INPUT, &at, "it wrote to its input");
        fault_count++;
    }
    free(now);
}

static void inspect(const zone *z, const imf_buffer *planes)
{
    inspect_guard(z, -GUARD_BYTES, planes);
    inspect_guard(z, (int64_t)z->size, planes);
    if (z->sealed)
        inspect_seal(z);
}

/* The link to the zone that an address lies in, or to NULL. */
static zone **link_to(const void *address)
{
    zone **link = &zones;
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
    zone *z = malloc(sizeof *z);
    if (!(z ? d->queue->device->ops->fill(d->queue, &whole, run_poison, err) : fail_memory(err))) {
        free(z);
        d->deallocate(p, *data);
        return false;
    }
    *data = (uint8_t *)*data + GUARD_BYTES;
    pthread_mutex_lock(&lock);
    *z = (zone){zones, d->queue, *data, bytes, .poison = run_poison};
    zones = z;
    pthread_mutex_unlock(&lock);
    return true;
}

static void deallocate(pool *p, void *data)
{
    pthread_mutex_lock(&lock);
    zone **link = link_to(data), *z = *link;
    inspect(z, NULL);
    *link = z->next;
    pthread_mutex_unlock(&lock);
    device_of(p)->deallocate(p, z->data - GUARD_BYTES);
    free(z->sealed);
    free(z);
}

void zones_guard(queue *q)
{
    pool *p = &q->device->memory;
    devices[device_count++] = (guarded_device){q, p->allocate, p->deallocate};
    p->allocate = allocate;
    p->deallocate = deallocate;
    p->disabled = true;
}

void zones_begin(verdict *v, uint8_t poison)
{
    findings = v;
    run_poison = poison;
    fault_count = 0;
}

int zones_fault_count(void)
{
    return fault_count;
}

void zones_seal(const imf_buffer *buffer)
{
    pthread_mutex_lock(&lock);
    zone *z = *link_to(buffer->data);
    if (z && !z->sealed) {
        z->sealed = download(z, 0, z->size);
        z->sealed_planes = *buffer;
    }
    pthread_mutex_unlock(&lock);
}

void zones_inspect(const imf_buffer *buffer)
{
    pthread_mutex_lock(&lock);
    const zone *z = *link_to(buffer->data);
    if (z)
        inspect(z, buffer);
    pthread_mutex_unlock(&lock);
}

bool zones_share_block(const imf_buffer *a, const imf_buffer *b)
{
    pthread_mutex_lock(&lock);
    const zone *z = *link_to(a->data);
    const bool shared = z && z == *link_to(b->data);
    pthread_mutex_unlock(&lock);
    return shared;
}
