#include "device/pool.h"

#include "base/number_text.h"

#include <stdlib.h>

enum { SMALLEST_BLOCK = 512, SIZES_PER_DOUBLING = 8, SPARE_ALLOWANCE = 32 << 20 };

void pool_init(pool *p)
{
    pthread_mutex_init(&p->lock, NULL);
    p->disabled = getenv("IMGFILTER_NO_POOL") != NULL;
}

/* Sizes are rounded up to a few steps, so that images of nearly one size share blocks. */
static size_t round_size(size_t bytes)
{
    size_t step = SMALLEST_BLOCK;
    while (step < bytes / (2 * SIZES_PER_DOUBLING))
        step *= 2;
    return (bytes + step - 1) / step * step;
}

static block_list *bin_of(pool *p, const void *stream, size_t size)
{
    const uint64_t key = stream ? (uintptr_t)stream : size, golden_ratio = 0x9e3779b97f4a7c15;
    return &p->bins[key * golden_ratio >> (64 - POOL_BIN_BITS)];
}

static void put_in_bin(pool *p, block *b)
{
    block_list *bin = bin_of(p, b->stream, b->size);
    LIST_INSERT_HEAD(bin, b, in_bin);
}

static void add_spare(pool *p, block *b)
{
    LIST_INSERT_HEAD(&p->spare, b, by_age);
    put_in_bin(p, b);
    p->spare_bytes += b->size;
}

static void remove_spare(pool *p, block *b)
{
    LIST_REMOVE(b, by_age);
    LIST_REMOVE(b, in_bin);
    p->spare_bytes -= b->size;
}

/* Keeps the newest spare blocks that fit in `allowed` bytes, and moves the others to `excess`. */
static void take_excess(pool *p, size_t allowed, block_list *excess)
{
    size_t kept = 0;
    for (block *b = LIST_FIRST(&p->spare), *older; b && p->spare_bytes > allowed; b = older) {
        older = LIST_NEXT(b, by_age);
        if (kept + b->size <= allowed) {
            kept += b->size;
        } else {
            remove_spare(p, b);
            LIST_INSERT_HEAD(excess, b, by_age);
        }
    }
}

/* The device is never called with the lock held: it can take long, and may call back. */
static void destroy(block *b)
{
    if (b->unpin)
        b->unpin(b);
    b->pool->deallocate(b->pool, b->data);
    free(b);
}

void pool_trim(pool *p, size_t kept_bytes)
{
    block_list excess = {0};
    pthread_mutex_lock(&p->lock);
    take_excess(p, kept_bytes, &excess);
    pthread_mutex_unlock(&p->lock);
    for (block *b = LIST_FIRST(&excess), *next; b; b = next) {
        next = LIST_NEXT(b, by_age);
        destroy(b);
    }
}

static block *find_spare(pool *p, const void *stream, size_t size)
{
    block *b = LIST_FIRST(bin_of(p, stream, size));
    while (b && (b->stream != stream || b->size != size))
        b = LIST_NEXT(b, in_bin);
    return b;
}

/* Takes out the smallest spare block that suits the size, and that no other stream may be using. */
static block *reuse(pool *p, size_t size, const void *stream)
{
    const bool is_far_from_limit = !p->limit || p->used_bytes + size < p->limit / 4;
    const size_t largest = p->generous && is_far_from_limit ? size + size / 2 : size;
    for (; size <= largest; size = round_size(size + 1)) {
        block *b = find_spare(p, stream, size);
        if (!b && stream)
            b = find_spare(p, NULL, size);
        if (b) {
            remove_spare(p, b);
            b->reused = true;
            return b;
        }
    }
    return NULL;
}

/* `used` and `peak` already count the block. */
static bool allocate_data(pool *p, block *b, size_t used, size_t peak, error *err)
{
    const size_t most = (p->generous ? 2 * peak : peak) + SPARE_ALLOWANCE;
    pool_trim(p, (p->limit && p->limit < most ? p->limit : most) - used);
    if (!p->allocate(p, b->size, &b->data, err))
        return false;
    if (!b->data) {
        pool_trim(p, 0);
        if (!p->allocate(p, b->size, &b->data, err))
            return false;
    }
    if (!b->data)
        return fail(err, IMF_ERR_MEMORY, "out of %s: cannot get %s with %s in use", p->name,
                    bytes_format(b->size).text, bytes_format(used - b->size).text);
    return true;
}

/* Makes a new block. Its bytes are already counted as used, and are taken off if this fails. */
static block *create(pool *p, size_t size, size_t used, size_t peak, error *err)
{
    block *b = malloc(sizeof *b);
    if (b) {
        *b = (block){.size = size, .pool = p};
        if (allocate_data(p, b, used, peak, err))
            return b;
    } else {
        error_set(err, IMF_ERR_MEMORY, "out of memory");
    }
    free(b);
    pthread_mutex_lock(&p->lock);
    p->used_bytes -= size;
    pthread_mutex_unlock(&p->lock);
    return NULL;
}

block *pool_take(pool *p, size_t bytes, void *stream, error *err)
{
    if (bytes > SIZE_MAX / 8) {
        error_set(err, IMF_ERR_MEMORY, "out of %s: no machine has that much", p->name);
        return NULL;
    }
    size_t size = p->disabled ? bytes : round_size(bytes);
    if (size == 0)
        size = 1;

    pthread_mutex_lock(&p->lock);
    const size_t used = p->used_bytes + size, peak = used > p->peak_bytes ? used : p->peak_bytes;
    const bool is_allowed = !p->limit || used <= p->limit;
    block *b = NULL;
    if (is_allowed) {
        b = reuse(p, size, stream);
        p->used_bytes += b ? b->size : size;
    }
    pthread_mutex_unlock(&p->lock);

    if (!is_allowed)
        error_set(err, IMF_ERR_MEMORY,
                  "it needs %s of %s or more, and the limit that was set is %s",
                  bytes_format(used).text, p->name, bytes_format(p->limit).text);
    else if (!b)
        b = create(p, size, used, peak, err);
    if (b)
        b->stream = stream;
    return b;
}

block *pool_wrap(pool *p, void *data, size_t bytes, void (*release)(void *owner), void *owner,
                 error *err)
{
    block *b = malloc(sizeof *b);
    if (!b) {
        error_set(err, IMF_ERR_MEMORY, "out of memory");
        return NULL;
    }
    *b = (block){.data = data,
                 .size = bytes,
                 .is_foreign = true,
                 .release = release,
                 .owner = owner,
                 .pool = p};
    return b;
}

void pool_give(block *b)
{
    if (!b)
        return;
    if (b->is_foreign) {
        if (b->release)
            b->release(b->owner);
        free(b);
        return;
    }

    pool *p = b->pool;
    pthread_mutex_lock(&p->lock);
    if (p->used_bytes > p->peak_bytes)
        p->peak_bytes = p->used_bytes;
    p->used_bytes -= b->size;
    if (!p->disabled)
        add_spare(p, b);
    pthread_mutex_unlock(&p->lock);
    if (p->disabled)
        destroy(b);
}

bool pool_pass_on(pool *p, const void *from, void *to)
{
    bool has_any = false;
    pthread_mutex_lock(&p->lock);
    for (block *b = LIST_FIRST(bin_of(p, from, 0)), *next; b; b = next) {
        next = LIST_NEXT(b, in_bin);
        if (b->stream == from) {
            LIST_REMOVE(b, in_bin);
            b->stream = to;
            put_in_bin(p, b);
            has_any = true;
        }
    }
    pthread_mutex_unlock(&p->lock);
    return has_any;
}

void pool_forget_stream(pool *p, void *stream)
{
    pool_pass_on(p, stream, NULL);
}

void pool_destroy(pool *p)
{
    pool_trim(p, 0);
    pthread_mutex_destroy(&p->lock);
}
