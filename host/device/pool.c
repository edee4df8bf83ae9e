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

/* Keeps the newest spare blocks that fit in `allowed` bytes, and returns a list of the others. */
static block *take_excess(pool *p, size_t allowed)
{
    block *excess = NULL, **link = &p->spare;
    for (size_t kept = 0; *link;) {
        block *b = *link;
        if (kept + b->size <= allowed) {
            kept += b->size;
            link = &b->older;
        } else {
            *link = b->older;
            b->older = excess;
            excess = b;
        }
    }
    return excess;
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
    pthread_mutex_lock(&p->lock);
    block *excess = take_excess(p, kept_bytes);
    pthread_mutex_unlock(&p->lock);
    while (excess) {
        block *b = excess;
        excess = b->older;
        destroy(b);
    }
}

/* Takes out the smallest spare block that suits the size, and that no other stream may be using. */
static block *reuse(pool *p, size_t size, const void *stream)
{
    const bool is_far_from_limit = !p->limit || p->used_bytes + size < p->limit / 4;
    const size_t largest = p->generous && is_far_from_limit ? size + size / 2 : size;
    block **best = NULL;
    for (block **link = &p->spare; *link; link = &(*link)->older) {
        const block *b = *link;
        const bool fits = b->size >= size && b->size <= largest;
        if (fits && (!b->stream || b->stream == stream) && (!best || b->size < (*best)->size))
            best = link;
    }
    if (!best)
        return NULL;
    block *b = *best;
    *best = b->older;
    b->reused = true;
    return b;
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
    if (!p->disabled) {
        b->older = p->spare;
        p->spare = b;
    }
    pthread_mutex_unlock(&p->lock);
    if (p->disabled)
        destroy(b);
}

bool pool_pass_on(pool *p, const void *from, void *to)
{
    bool has_any = false;
    pthread_mutex_lock(&p->lock);
    for (block *b = p->spare; b; b = b->older) {
        if (b->stream == from) {
            b->stream = to;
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
