/* The memory a job may touch. Every buffer a filter hands to the host is looked up here, so a
 * pointer the host did not make never reaches a kernel. */
#ifndef PLUGIN_JOB_MEMORY_H
#define PLUGIN_JOB_MEMORY_H

#include "base/error.h"

typedef enum span_kind { SPAN_READ_ONLY, SPAN_WRITABLE, SPAN_HOST_MEMORY } span_kind;

typedef struct memory_span {
    const void *data;
    size_t size;
    span_kind kind;
    void (*release)(void *owner); /* or NULL */
    void *owner;
} memory_span;

typedef struct job_memory {
    memory_span *items;
    size_t count, capacity;
} job_memory;

/* On failure the item is released. */
bool job_memory_add(job_memory *memory, memory_span item, error *err);

/* The newest span that `data` lies in, of host memory or of buffers; or NULL. */
memory_span *job_memory_find(const job_memory *memory, const void *data, bool host_memory);

/* The newest span that all of a buffer lies in; or NULL. */
memory_span *job_memory_holding(const job_memory *memory, const imf_buffer *buffer);

/* Whether a buffer has a type and some elements. */
bool job_memory_check_shape(const imf_buffer *buffer, error *err);

/* Whether all of a buffer lies in one span, which allows the access. */
bool job_memory_check(const job_memory *memory, const imf_buffer *buffer, bool writes, error *err);

void job_memory_release(job_memory *memory, memory_span *item);
void job_memory_release_all(job_memory *memory);

#endif
