/* The memory a job may touch. Every buffer a filter hands to the host is looked up here, so a
 * pointer the host did not make never reaches a kernel. */
#ifndef PLUGIN_JOB_MEMORY_H
#define PLUGIN_JOB_MEMORY_H

#include "base/error.h"

typedef enum region_kind { REGION_READ_ONLY, REGION_WRITABLE, REGION_HOST_MEMORY } region_kind;

typedef struct region {
    const void *data;
    size_t size;
    region_kind kind;
    void (*release)(void *owner); /* or NULL */
    void *owner;
} region;

typedef struct job_memory {
    region *items;
    size_t count, capacity;
} job_memory;

/* On failure the item is released. */
bool job_memory_add(job_memory *memory, region item, error *err);

/* The newest region that `data` lies in, of host memory or of buffers; or NULL. */
region *job_memory_find(const job_memory *memory, const void *data, bool host_memory);

/* The newest region that all of a buffer lies in; or NULL. */
region *job_memory_holding(const job_memory *memory, const imf_buffer *buffer);

/* Whether a buffer has a type and some elements. */
bool job_memory_check_shape(const imf_buffer *buffer, error *err);

/* Whether all of a buffer lies in one region, which allows the access. */
bool job_memory_check(const job_memory *memory, const imf_buffer *buffer, bool writes, error *err);

void job_memory_release(job_memory *memory, region *item);
void job_memory_release_all(job_memory *memory);

#endif
