/* Arrays on the job's device, and launches over them. */
#ifndef PLUGINS_COMMON_ARRAYS_H
#define PLUGINS_COMMON_ARRAYS_H

#include <imgfilter/plugin.h>

static inline imf_extent over_items(int32_t count)
{
    return imf_over_size(count, 1, 1);
}

static inline imf_rect whole_image(const imf_job *job)
{
    return (imf_rect){0, 0, job->in->width, job->in->height};
}

static inline imf_buffer alloc_zeroed(const imf_job *job, imf_type type, int64_t count)
{
    const imf_buffer array = imf_alloc_array(job, type, count);
    imf_fill(job, array, 0);
    return array;
}

/* Allocates `count` uninitialised structs of the type `record`. */
#define alloc_records(job, record, count)                                                          \
    imf_alloc_array(job, IMF_BYTES, (int64_t)sizeof(record) * (count))

/* Returns a buffer's elements in host memory: the buffer itself on the CPU, else a copy with no
 * padding. Returns NULL on failure. */
static inline void *host_view(const imf_job *job, imf_buffer buffer)
{
    if (job->device == IMF_DEVICE_CPU)
        return buffer.data;
    void *copy =
        imf_memory(job, (uint64_t)buffer.width * buffer.height * imf_type_size(buffer.type));
    if (!copy || imf_read(job, buffer, copy) != IMF_OK)
        return NULL;
    return copy;
}

#endif
