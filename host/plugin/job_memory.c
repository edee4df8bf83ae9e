#include "plugin/job_memory.h"

#include "device/launch.h"
#include "image/planes.h"

#include <stdlib.h>
#include <string.h>

bool job_memory_add(job_memory *memory, memory_span item, error *err)
{
    if (memory->count == memory->capacity) {
        const size_t capacity = memory->capacity ? 2 * memory->capacity : 16;
        memory_span *items = reallocarray(memory->items, capacity, sizeof *items);
        if (!items) {
            if (item.release)
                item.release(item.owner);
            return fail_memory(err);
        }
        memory->items = items;
        memory->capacity = capacity;
    }
    memory->items[memory->count++] = item;
    return true;
}

memory_span *job_memory_find(const job_memory *memory, const void *data, bool host_memory)
{
    for (size_t i = memory->count; i-- > 0;) {
        memory_span *item = &memory->items[i];
        if ((item->kind == SPAN_HOST_MEMORY) == host_memory &&
            (uintptr_t)data - (uintptr_t)item->data < item->size)
            return item;
    }
    return NULL;
}

/* Spans overlap when one image is part of another, as a movie's first frame is of the movie. */
memory_span *job_memory_holding(const job_memory *memory, const imf_buffer *b)
{
    /* In doubles, which are exact for any real size and cannot overflow for a wild one. */
    const double bytes = (double)b->stride * (b->depth - 1.0) +
                         (double)b->pitch * (b->height - 1.0) + (double)planes_row_bytes(b);
    for (size_t i = memory->count; i-- > 0;) {
        memory_span *item = &memory->items[i];
        const uintptr_t offset = (uintptr_t)b->data - (uintptr_t)item->data;
        if (item->kind != SPAN_HOST_MEMORY && offset < item->size &&
            (double)offset + bytes <= (double)item->size)
            return item;
    }
    return NULL;
}

bool job_memory_check_shape(const imf_buffer *b, error *err)
{
    if (element_type_name(b->type) && b->width > 0 && b->height > 0 && b->depth > 0)
        return true;
    return fail(err, IMF_ERR_FILTER, "the buffer is empty or of no type: %d x %d x %d", b->width,
                b->height, b->depth);
}

bool job_memory_check(const job_memory *memory, const imf_buffer *b, bool writes, error *err)
{
    if (!b->data)
        return fail(err, IMF_ERR_FILTER, "the buffer has no data: this job does not have it");
    if (!job_memory_find(memory, b->data, false))
        return fail(err, IMF_ERR_FILTER,
                    "the buffer points to host memory, or was released; a kernel's memory comes "
                    "from the job, imf_alloc or imf_upload");
    if (!job_memory_check_shape(b, err))
        return false;
    if (b->pitch < 0 || b->stride < 0)
        return fail(err, IMF_ERR_FILTER, "the buffer's pitch or stride is negative");
    if (((uintptr_t)b->data | (uint64_t)b->pitch | (uint64_t)b->stride) %
        (uint64_t)imf_type_size(b->type))
        return fail(err, IMF_ERR_FILTER, "the buffer is not aligned for %s",
                    element_type_name(b->type));

    const memory_span *item = job_memory_holding(memory, b);
    if (!item)
        return fail(err, IMF_ERR_FILTER,
                    "the buffer, %d x %d x %d, reaches past the end of its memory", b->width,
                    b->height, b->depth);
    if (writes && item->kind == SPAN_READ_ONLY)
        return fail(err, IMF_ERR_FILTER,
                    "the buffer is an input, which must not be written; a kernel takes it as an "
                    "imf_src or a const pointer");
    return true;
}

void job_memory_release(job_memory *memory, memory_span *item)
{
    if (item->release)
        item->release(item->owner);
    memory->count--;
    memmove(item, item + 1, (size_t)(memory->items + memory->count - item) * sizeof *item);
}

void job_memory_release_all(job_memory *memory)
{
    while (memory->count)
        job_memory_release(memory, &memory->items[memory->count - 1]);
    free(memory->items);
    *memory = (job_memory){0};
}
