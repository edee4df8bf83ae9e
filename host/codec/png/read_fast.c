#include "codec/png/read_fast.h"

#include "base/parallel.h"
#include "codec/bands.h"
#include "codec/bytes.h"
#include "codec/pixels/interleave.h"
#include "codec/png/filters.h"
#include "codec/png/image_stream.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { BAND_BYTES = 1 << 18, RING_BANDS = 8 };

typedef struct pipeline {
    const pixel_layout *layout;
    const slice *into;
    size_t row_bytes, slot_bytes; /* a stored row has its filter's number before these */
    int32_t band_height;
    int64_t band_count;
    uint8_t *ring;    /* inflated bands */
    uint8_t *rows[2]; /* the last even and odd rows, unfiltered */
    error *err;

    pthread_mutex_t lock;
    pthread_cond_t advanced;
    int64_t inflated, unfiltered; /* counts of bands */
    bool has_helper, failed;

    image_stream stream;
} pipeline;

static int32_t rows_in_band(const pipeline *p, int64_t index)
{
    return (int32_t)smaller(p->band_height, p->into->colors.height - index * p->band_height);
}

static bool inflate_band(pipeline *p, int64_t index, uint8_t *slot)
{
    const size_t pitch = p->row_bytes + 1, size = pitch * rows_in_band(p, index);
    if (!image_stream_read(&p->stream, slot, size, p->err))
        return false;
    for (size_t at = 0; at < size; at += pitch)
        if (slot[at] >= FILTER_COUNT)
            return fail_damaged(p->err, "a row has an unknown filter");
    return index + 1 < p->band_count || image_stream_finish(&p->stream, p->err);
}

static void unfilter_band(pipeline *p, int64_t index, const uint8_t *slot)
{
    const pixel_layout *layout = p->layout;
    const int pixel_bytes = (int)divide_up(layout->bits * layout->samples, 8);
    const int32_t y0 = (int32_t)(index * p->band_height), y1 = y0 + rows_in_band(p, index);
    for (int32_t y = y0; y < y1; y++, slot += p->row_bytes + 1) {
        uint8_t *row = p->rows[y % 2];
        unfilter_row(slot[0], slot + 1, p->rows[1 - y % 2], row, p->row_bytes, pixel_bytes);
        unpack_row(layout, row, p->into, 0, y, p->into->colors.width);
        for (int plane = 0; layout->bits == 16 && plane < layout->samples; plane++)
            samples_swap(slice_row(p->into, plane, y), 2, p->into->colors.width);
    }
}

static uint8_t *slot_of(const pipeline *p, int64_t index)
{
    return p->ring + index % RING_BANDS * p->slot_bytes;
}

/* The two roles are entered and left with the lock held, and let go of it while they work. */

static void unfilter_next(pipeline *p, const uint8_t *slot)
{
    const int64_t index = p->unfiltered;
    pthread_mutex_unlock(&p->lock);
    unfilter_band(p, index, slot);
    pthread_mutex_lock(&p->lock);
    p->unfiltered++;
    pthread_cond_signal(&p->advanced);
}

/* Until a helper comes, which in a busy batch is never, this does both jobs in one warm slot. */
static void lead(pipeline *p)
{
    while (p->inflated < p->band_count && !p->failed) {
        while (p->inflated - p->unfiltered == RING_BANDS)
            pthread_cond_wait(&p->advanced, &p->lock);
        const bool is_alone = !p->has_helper;
        const int64_t index = p->inflated;
        uint8_t *slot = slot_of(p, is_alone ? 0 : index);
        pthread_mutex_unlock(&p->lock);
        const bool inflated = inflate_band(p, index, slot);
        pthread_mutex_lock(&p->lock);
        if (inflated && is_alone)
            unfilter_next(p, slot);
        p->inflated += inflated;
        p->failed = !inflated;
        pthread_cond_signal(&p->advanced);
    }
}

static void help(pipeline *p)
{
    p->has_helper = true;
    while (p->unfiltered < p->band_count && !p->failed) {
        if (p->unfiltered < p->inflated)
            unfilter_next(p, slot_of(p, p->unfiltered));
        else
            pthread_cond_wait(&p->advanced, &p->lock);
    }
}

static void take_role(void *context, int64_t role, int32_t thread)
{
    (void)thread;
    pipeline *p = context;
    pthread_mutex_lock(&p->lock);
    if (role == 0)
        lead(p);
    else
        help(p);
    pthread_mutex_unlock(&p->lock);
}

bool read_png_fast(const input_file *file, int64_t first_image_chunk, const pixel_layout *layout,
                   const slice *into, error *err)
{
    const size_t row_bytes =
        divide_up((int64_t)into->colors.width * layout->samples * layout->bits, 8);
    const int32_t band_height =
        (int32_t)smaller(band_height_for(row_bytes + 1, BAND_BYTES), into->colors.height);
    const int64_t band_count = divide_up(into->colors.height, band_height);
    const size_t slot_bytes = (row_bytes + 1) * band_height + UNFILTER_SLACK;
    const size_t padded_row = row_bytes + UNFILTER_SLACK;

    pipeline *p = malloc(sizeof *p + 2 * padded_row + smaller(band_count, RING_BANDS) * slot_bytes);
    if (!p)
        return fail_memory(err);
    uint8_t *rows = memset(p + 1, 0, 2 * padded_row);
    *p = (pipeline){.layout = layout,
                    .into = into,
                    .row_bytes = row_bytes,
                    .slot_bytes = slot_bytes,
                    .band_height = band_height,
                    .band_count = band_count,
                    .ring = rows + 2 * padded_row,
                    .rows = {rows, rows + padded_row},
                    .err = err,
                    .lock = PTHREAD_MUTEX_INITIALIZER,
                    .advanced = PTHREAD_COND_INITIALIZER};
    p->failed = !image_stream_start(&p->stream, file, first_image_chunk, err);
    parallel_for(smaller(band_count, 2), take_role, p);
    const bool read = !p->failed;
    free(p);
    return read;
}
