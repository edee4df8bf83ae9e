#include "codec/bands.h"

#include "base/parallel.h"
#include "codec/bytes.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

/* A thread that finishes early goes on to another band instead of waiting for its turn to write.
 * This many bands for each thread may be waiting to be written. */
enum { BANDS_AHEAD_PER_THREAD = 3 };

typedef struct band_queue {
    const band_job *job;
    pthread_mutex_t lock;
    pthread_cond_t advanced;
    band *finished; /* by ascending index */
    band *spare;    /* the most recently used first, since it is still in the cache */
    int64_t emitted, window;
    int failure; /* an errno */
} band_queue;

bool band_reserve(band *b, size_t capacity)
{
    if (capacity <= b->capacity)
        return true;
    uint8_t *bytes = realloc(b->bytes, capacity);
    if (!bytes)
        return false;
    b->bytes = bytes;
    b->capacity = capacity;
    return true;
}

int32_t band_height_for(size_t row_bytes, size_t band_bytes)
{
    return row_bytes < band_bytes ? (int32_t)(band_bytes / row_bytes) : 1;
}

static band *new_band(size_t scratch_bytes)
{
    enum { SCRATCH_AT = 64 };
    _Static_assert(sizeof(band) <= SCRATCH_AT, "the scratch follows the band");
    band *b = malloc(SCRATCH_AT + scratch_bytes);
    if (b)
        *b = (band){.scratch = (uint8_t *)b + SCRATCH_AT};
    return b;
}

static void free_bands(band *b)
{
    while (b) {
        band *next = b->next;
        free(b->bytes);
        free(b);
        b = next;
    }
}

/* The next four functions are called with the lock held. */

static void record_failure(band_queue *q, int cause)
{
    if (!q->failure)
        q->failure = cause ? cause : EIO;
    pthread_cond_broadcast(&q->advanced);
}

/* Waits until the band is near enough to its turn. Returns NULL after a failure. */
static band *take_band(band_queue *q, int64_t index)
{
    while (!q->failure && index >= q->emitted + q->window)
        pthread_cond_wait(&q->advanced, &q->lock);
    if (q->failure)
        return NULL;
    band *b = q->spare ? q->spare : new_band(q->job->scratch_bytes);
    if (b)
        q->spare = b->next;
    else
        record_failure(q, ENOMEM);
    return b;
}

static void add_finished(band_queue *q, band *b)
{
    band **link = &q->finished;
    while (*link && (*link)->index < b->index)
        link = &(*link)->next;
    b->next = *link;
    *link = b;
}

/* Writes the finished bands whose turn has come. A band leaves the list before the lock is
 * released, so only one thread at a time finds one to write. */
static void emit_finished_bands(band_queue *q)
{
    while (!q->failure && q->finished && q->finished->index == q->emitted) {
        band *b = q->finished;
        q->finished = b->next;
        pthread_mutex_unlock(&q->lock);
        const bool written = q->job->emit(q->job->context, b);
        const int cause = errno;
        pthread_mutex_lock(&q->lock);
        if (!written)
            record_failure(q, cause);
        b->next = q->spare;
        q->spare = b;
        q->emitted++;
        pthread_cond_broadcast(&q->advanced);
    }
}

static void encode_band(void *context, int64_t index, int32_t thread)
{
    (void)thread;
    band_queue *q = context;
    const band_job *job = q->job;
    pthread_mutex_lock(&q->lock);
    band *b = take_band(q, index);
    pthread_mutex_unlock(&q->lock);
    if (!b)
        return;

    b->index = (int32_t)index;
    b->y0 = (int32_t)(index * job->band_height);
    b->y1 = (int32_t)smaller((index + 1) * job->band_height, job->height);
    b->size = 0;
    const bool encoded = job->encode(job->context, b);
    const int cause = errno;

    pthread_mutex_lock(&q->lock);
    if (!encoded)
        record_failure(q, cause);
    add_finished(q, b);
    emit_finished_bands(q);
    pthread_mutex_unlock(&q->lock);
}

bool bands_encode(const band_job *job)
{
    band_queue q = {.job = job,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .advanced = PTHREAD_COND_INITIALIZER,
                    .window = BANDS_AHEAD_PER_THREAD * parallel_threads()};
    parallel_for(divide_up(job->height, job->band_height), encode_band, &q);
    free_bands(q.finished);
    free_bands(q.spare);
    errno = q.failure;
    return !q.failure;
}
