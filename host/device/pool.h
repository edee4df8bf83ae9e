/* A device's memory. Blocks that are given back are kept for reuse, since fresh ones cost page
 * faults on the CPU and a synchronisation on a GPU. Any thread may call these.
 *
 * With IMGFILTER_NO_POOL in the environment, blocks are exact in size and never reused, so that
 * memory checkers see every overrun. */
#ifndef DEVICE_POOL_H
#define DEVICE_POOL_H

#include "base/error.h"

#include <pthread.h>
#include <sys/queue.h>

typedef struct block {
    void *data;
    size_t size;
    bool reused; /* it has been given back and taken again */
    /* Set while a GPU has this host memory pinned. */
    struct device *pinned_by;
    void (*unpin)(const struct block *b);

    /* A foreign block wraps memory that another library owns. */
    bool is_foreign;
    void (*release)(void *owner);
    void *owner;

    struct pool *pool;
    void *stream; /* which may still have work queued on the block */
    LIST_ENTRY(block) by_age, in_bin;
} block;

typedef LIST_HEAD(block_list, block) block_list;

enum { POOL_BIN_BITS = 8 };

typedef struct pool {
    /* The device supplies these. NULL data means that it has no more memory. Several threads may be
     * in them at once, and they may use the pool. */
    bool (*allocate)(struct pool *p, size_t bytes, void **data, error *err);
    void (*deallocate)(struct pool *p, void *data);
    const char *name; /* "GPU memory" */
    size_t limit;     /* on the bytes in use; 0 is none */
    /* Set if many images will follow. The pool then keeps twice its peak, and may hand out a block
     * half as large again as was asked for. */
    bool generous;

    pthread_mutex_t lock;
    block_list spare; /* newest first */
    /* The same blocks, hashed by their stream, or by their size if they have none. A batch has
     * hundreds, and its threads would queue for the lock if each call looked at them all. */
    block_list bins[1 << POOL_BIN_BITS];
    size_t used_bytes, spare_bytes, peak_bytes;
    bool disabled;
} pool;

/* Call after the device has filled in the members above the lock. */
void pool_init(pool *p);
void pool_destroy(pool *p);

block *pool_take(pool *p, size_t bytes, void *stream, error *err);
void pool_give(block *b); /* takes NULL */

/* Makes a block of memory that is already on the pool's device. It does not count against the limit
 * and is never reused: pool_give calls `release`, which may be NULL. By then the owner's streams
 * must have been ordered after the queues that used the block. On failure nothing is released. */
block *pool_wrap(pool *p, void *data, size_t bytes, void (*release)(void *owner), void *owner,
                 error *err);

/* Frees the blocks that are not in use, except for the newest that fit in `kept_bytes`. */
void pool_trim(pool *p, size_t kept_bytes);

/* Gives one stream's spare blocks to another, which must then wait for it. False if it had none. */
bool pool_pass_on(pool *p, const void *from, void *to);

/* Lets any stream have the blocks of one that has finished its work. */
void pool_forget_stream(pool *p, void *stream);

#endif
