/* Each band of rows is inflated, unfiltered and unpacked. A stage takes its bands in order, but
 * the stages can run on three threads, and further threads inflate speculatively. */
#include "codec/png/read_fast.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "codec/bands.h"
#include "codec/pixels/interleave.h"
#include "codec/png/image_stream.h"
#include "codec/png/predict.h"
#include "codec/png/unfilter.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BAND_BYTES = 1 << 18, RING_BANDS = 8 };

typedef enum stage { INFLATE, UNFILTER, UNPACK, STAGES } stage;

typedef struct pipeline {
    image_stream *stream;
    const pixel_layout *layout;
    const slice *into;
    size_t row_bytes, slot_bytes; /* a stored row has its filter's number before these */
    int32_t band_height;
    int64_t band_count;
    uint8_t *ring;  /* of the bands on their way */
    uint8_t *above; /* the last row that was unfiltered */
    error *err;

    pthread_mutex_t lock;
    pthread_cond_t advanced;
    int64_t done[STAGES]; /* counts of bands */
    bool is_busy[STAGES];
    int64_t band_in_first_slot;
    int workers;
    bool failed;
} pipeline;

typedef struct stored_rows {
    uint8_t *bytes;
    size_t pitch;
    int32_t y, count;
} stored_rows;

static int pixel_bytes_of(const pixel_layout *layout)
{
    return (int)divide_up(layout->bits * layout->samples, 8);
}

static bool inflate_band(pipeline *p, stored_rows rows)
{
    if (!image_stream_read(p->stream, rows.bytes, rows.count * rows.pitch, p->err))
        return false;
    for (int32_t i = 0; i < rows.count; i++)
        if (rows.bytes[i * rows.pitch] >= FILTER_COUNT)
            return fail_damaged(p->err, "a row has an unknown filter");
    if (rows.y + rows.count < p->into->colors.height)
        return true;
    return image_stream_finish(p->stream, p->err);
}

static bool unfilter_band(pipeline *p, stored_rows rows)
{
    unfilter_rows(rows.bytes, rows.count, p->above, p->row_bytes, pixel_bytes_of(p->layout));
    memcpy(p->above, rows.bytes + (rows.count - 1) * rows.pitch + 1, p->row_bytes);
    return true;
}

static bool unpack_band(pipeline *p, stored_rows rows)
{
    for (int32_t i = 0; i < rows.count; i++) {
        uint8_t *row = rows.bytes + i * rows.pitch + 1;
        if (p->layout->bits == 16)
            samples_swap(row, 2, p->row_bytes / 2);
        unpack_row(p->layout, row, p->into, 0, rows.y + i, p->into->colors.width);
    }
    return true;
}

/* The next three are called with the lock held. */

static bool is_ready(const pipeline *p, stage s)
{
    const int64_t limit =
        s == INFLATE ? smaller(p->done[UNPACK] + RING_BANDS, p->band_count) : p->done[s - 1];
    return !p->is_busy[s] && p->done[s] < limit;
}

/* STAGES if none is ready. Several workers keep the slow first stage going. One alone, as in a busy
 * batch, finishes each band while it is in the cache. */
static stage choose_stage(const pipeline *p)
{
    for (int i = 0; i < STAGES; i++) {
        const stage s = p->workers > 1 ? i : STAGES - 1 - i;
        if (is_ready(p, s))
            return s;
    }
    return STAGES;
}

static void run_stage(pipeline *p, stage s)
{
    static bool (*const stages[])(pipeline *, stored_rows) = {inflate_band, unfilter_band,
                                                              unpack_band};
    const int64_t index = p->done[s], y = index * p->band_height;
    if (s == INFLATE && index == p->done[UNPACK])
        p->band_in_first_slot = index;
    const stored_rows rows = {
        .bytes = p->ring + (index - p->band_in_first_slot) % RING_BANDS * p->slot_bytes,
        .pitch = p->row_bytes + 1,
        .y = (int32_t)y,
        .count = (int32_t)smaller(p->band_height, p->into->colors.height - y)};
    p->is_busy[s] = true;
    pthread_mutex_unlock(&p->lock);
    const bool succeeded = stages[s](p, rows);
    pthread_mutex_lock(&p->lock);
    p->is_busy[s] = false;
    p->failed |= !succeeded;
    p->done[s]++;
    pthread_cond_broadcast(&p->advanced);
}

static void work(pipeline *p)
{
    pthread_mutex_lock(&p->lock);
    p->workers++;
    while (p->done[UNPACK] < p->band_count && !p->failed) {
        const stage s = choose_stage(p);
        if (s == STAGES)
            pthread_cond_wait(&p->advanced, &p->lock);
        else
            run_stage(p, s);
    }
    pthread_mutex_unlock(&p->lock);
}

static void run_task(void *context, int64_t task, int32_t thread)
{
    (void)thread;
    pipeline *p = context;
    if (task < STAGES)
        work(p);
    else
        image_stream_speculate(p->stream, (int)task - STAGES);
}

static int32_t choose_band_height(const pixel_layout *layout, size_t row_bytes, int32_t height)
{
    const int at_once = unfilter_rows_at_once(pixel_bytes_of(layout));
    return (int32_t)smaller(round_up(band_height_for(row_bytes + 1, BAND_BYTES), at_once), height);
}

bool read_png_fast(const input_file *file, const chunk_survey *survey, const pixel_layout *layout,
                   const slice *into, error *err)
{
    const int32_t height = into->colors.height;
    const size_t row_bytes =
        divide_up((int64_t)into->colors.width * layout->samples * layout->bits, 8);
    const int32_t band_height = choose_band_height(layout, row_bytes, height);
    pipeline p = {.layout = layout,
                  .into = into,
                  .row_bytes = row_bytes,
                  .slot_bytes = (row_bytes + 1) * band_height + UNFILTER_SLACK,
                  .band_height = band_height,
                  .band_count = divide_up(height, band_height),
                  .err = err,
                  .lock = PTHREAD_MUTEX_INITIALIZER,
                  .advanced = PTHREAD_COND_INITIALIZER};
    const int speculations = image_stream_speculations(survey, parallel_threads() - STAGES);
    p.stream = image_stream_open(file, survey, (row_bytes + 1) * height, speculations, err);
    if (!p.stream)
        return false;

    p.ring = malloc(smaller(p.band_count, RING_BANDS) * p.slot_bytes);
    p.above = calloc(row_bytes + UNFILTER_SLACK, 1);
    const bool has_memory = p.ring && p.above;
    if (has_memory)
        parallel_for(smaller(p.band_count, STAGES + speculations), run_task, &p);
    free(p.above);
    free(p.ring);
    image_stream_close(p.stream);
    if (!has_memory)
        return fail_memory(err);
    return !p.failed;
}
