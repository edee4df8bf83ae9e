/* Compiled kernels on disk, in imgfilter/cubins under the user's cache folder. Any number of
 * threads and processes may share it. It only ever saves time: an entry that is damaged is not
 * found, and one that cannot be written is dropped. */
#ifndef DEVICE_CUDA_CUBIN_CACHE_H
#define DEVICE_CUDA_CUBIN_CACHE_H

#include "base/error.h"

typedef struct cubin {
    char *data; /* for its receiver to free */
    size_t size;
} cubin;

/* `key` is all that the cubin depends on. */
bool cubin_cache_load(const char *key, cubin *out);
void cubin_cache_store(const char *key, const cubin *code);

#endif
