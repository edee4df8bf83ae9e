/* A device's memory. Blocks that are given back are kept for reuse, since fresh ones cost page
 * faults on the CPU and a synchronisation on a GPU. Any thread may call these.
 *
 * With IMGFILTER_NO_POOL in the environment, blocks are exact in size and never reused, so that
 * memory checkers see every overrun. */
#ifndef DEVICE_POOL_H
#define DEVICE_POOL_H

#include "base/error.h"

#include <pthread.h>

typedef struct block {
    void *data;
    size_t size;
    bool reused;
    /* Set while a GPU has this host memory pinned. */
    struct device *pinned_by;
    void (*unpin)(const struct block *b);

    struct pool *pool;
    void *stream; /* which may still have work queued on the block */
    struct block *older;
} block;

typedef struct pool {
    /* The device's part: NULL data means that it has no more memory. Several threads may be in
     * these at once, and they may use the pool. */
    bool (*allocate)(struct pool *p, size_t bytes, void **data, error *err);
    void (*deallocate)(struct pool *p, void *data);
    const char *name; /* "GPU memory" */
    size_t limit;     /* from --gpu-memory; 0 is none */
    bool generous;    /* blocks will return: keeps twice its peak, and lends them a bit large */

    pthread_mutex_t lock;
    block *spare; /* newest first */
    size_t used_bytes, peak_bytes;
    bool disabled;
} pool;

/* After the device has filled in its part. */
void pool_init(pool *p);
void pool_destroy(pool *p);

block *pool_take(pool *p, size_t bytes, void *stream, error *err);
void pool_give(block *b); /* takes NULL */

/* Lets any stream have the blocks of one that has finished its work. */
void pool_forget_stream(pool *p, void *stream);

#endif
