#include "device/pool.h"

#include "base/text.h"

#include <stdlib.h>

enum { SMALLEST_BLOCK = 512, SIZES_PER_DOUBLING = 8, SPARE_ALLOWANCE = 32 << 20 };

void pool_init(pool *p)
{
    pthread_mutex_init(&p->lock, NULL);
    p->disabled = getenv("IMGFILTER_NO_POOL") != NULL;
}

/* Few distinct sizes, so that images of nearly one size share blocks. */
static size_t round_size(size_t bytes)
{
    size_t step = SMALLEST_BLOCK;
    while (step < bytes / (2 * SIZES_PER_DOUBLING))
        step *= 2;
    return (bytes + step - 1) / step * step;
}

static void destroy_block(block *b)
{
    if (b->unpin)
        b->unpin(b->data);
    b->pool->deallocate(b->pool, b->data);
    free(b);
}

/* Keeps the newest spare blocks that fit in `allowed` bytes, and frees the rest. */
static void trim(pool *p, size_t allowed)
{
    block **link = &p->spare;
    for (size_t kept = 0; *link;) {
        block *b = *link;
        if (kept + b->size <= allowed) {
            kept += b->size;
            link = &b->older;
        } else {
            *link = b->older;
            destroy_block(b);
        }
    }
}

/* Among images of many sizes, a block that is somewhat too large beats making and pinning one. */
static block *reuse(pool *p, size_t size, const void *stream)
{
    const size_t largest = p->generous && !p->limit ? size + size / 2 : size;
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

static bool allocate_data(pool *p, block *b, error *err)
{
    const size_t needed = p->used_bytes + b->size;
    if (p->limit && needed > p->limit)
        return fail(err, IMF_ERR_MEMORY, "it needs %s of %s or more, and --gpu-memory allows %s",
                    bytes_format(needed).text, p->name, bytes_format(p->limit).text);

    const size_t peak = needed > p->peak_bytes ? needed : p->peak_bytes;
    const size_t most = (p->generous ? 2 * peak : peak) + SPARE_ALLOWANCE;
    trim(p, (p->limit && p->limit < most ? p->limit : most) - needed);
    if (!p->allocate(p, b->size, &b->data, err))
        return false;
    if (!b->data) {
        trim(p, 0);
        if (!p->allocate(p, b->size, &b->data, err))
            return false;
    }
    return b->data || fail(err, IMF_ERR_MEMORY, "out of %s: cannot get %s with %s in use", p->name,
                           bytes_format(b->size).text, bytes_format(p->used_bytes).text);
}

static block *create(pool *p, size_t size, error *err)
{
    block *b = malloc(sizeof *b);
    if (b)
        *b = (block){.size = size, .pool = p};
    if (b ? allocate_data(p, b, err) : fail_memory(err))
        return b;
    free(b);
    return NULL;
}

block *pool_take(pool *p, size_t bytes, void *stream, error *err)
{
    if (bytes > SIZE_MAX / 8) {
        error_set(err, IMF_ERR_MEMORY, "out of %s: no machine has that much", p->name);
        return NULL;
    }
    const size_t size = bytes == 0 ? 1 : p->disabled ? bytes : round_size(bytes);

    pthread_mutex_lock(&p->lock);
    block *b = reuse(p, size, stream);
    if (!b)
        b = create(p, size, err);
    if (b) {
        b->stream = stream;
        p->used_bytes += b->size;
        if (p->used_bytes > p->peak_bytes)
            p->peak_bytes = p->used_bytes;
    }
    pthread_mutex_unlock(&p->lock);
    return b;
}

void pool_give(block *b)
{
    if (!b)
        return;
    pool *p = b->pool;
    pthread_mutex_lock(&p->lock);
    p->used_bytes -= b->size;
    b->older = p->spare;
    p->spare = b;
    if (p->disabled)
        trim(p, 0);
    pthread_mutex_unlock(&p->lock);
}

void pool_forget_stream(pool *p, void *stream)
{
    pthread_mutex_lock(&p->lock);
    for (block *b = p->spare; b; b = b->older)
        if (b->stream == stream)
            b->stream = NULL;
    pthread_mutex_unlock(&p->lock);
}

void pool_destroy(pool *p)
{
    trim(p, 0);
    pthread_mutex_destroy(&p->lock);
}
