#include "codec/png/read_fast.h"

#include "base/parallel.h"
#include "codec/bands.h"
#include "codec/bytes.h"
#include "codec/pixels/interleave.h"
#include "codec/png/chunks.h"
#include "codec/png/filters.h"

#include <isa-l/igzip_lib.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { INPUT_BYTES = 1 << 17, BAND_BYTES = 1 << 18, RING_BANDS = 8 };

/* The zlib stream that runs through the IDAT chunks. */
typedef struct image_stream {
    const input_file *file;
    int64_t offset;
    uint32_t chunk_left, crc; /* of the chunk being read */
    bool ended;
    struct inflate_state inflater;
    uint8_t input[INPUT_BYTES];
} image_stream;

static bool fail_damaged(error *err, const char *cause)
{
    return fail_read(err, "its pixels are damaged: %s", cause);
}

/* Reads a chunk's data, or as much as there is room for, with one call that also fetches what
 * follows it: the CRC and the head of the next chunk. */
static bool read_chunk(image_stream *s, size_t *filled, error *err)
{
    enum { JOINT = CHUNK_CRC_SIZE + CHUNK_HEAD_SIZE };
    uint8_t *data = s->input + *filled;
    const size_t size = smaller(s->chunk_left, INPUT_BYTES - JOINT - *filled);
    const size_t joint = smaller(JOINT, s->file->size - s->offset - size);
    if (s->offset + s->chunk_left + CHUNK_CRC_SIZE > s->file->size)
        return fail_truncated(err);
    if (!input_file_read(s->file, s->offset, data, size + joint, err))
        return false;
    s->crc = chunk_crc(s->crc, data, size);
    s->offset += (int64_t)size;
    s->chunk_left -= size;
    *filled += size;
    if (s->chunk_left > 0)
        return true;

    if (s->crc != load_be(data + size, 4))
        return fail_damaged(err, "a checksum is wrong");
    const uint8_t *head = data + size + CHUNK_CRC_SIZE;
    s->ended = joint < JOINT || !chunk_is(head, "IDAT");
    s->offset += JOINT;
    s->chunk_left = s->ended ? 0 : load_be(head, 4);
    s->crc = chunk_crc(0, "IDAT", 4);
    return true;
}

static bool refill(image_stream *s, error *err)
{
    size_t filled = 0;
    while (!s->ended && filled < INPUT_BYTES / 2)
        if (!read_chunk(s, &filled, err))
            return false;
    s->inflater.next_in = s->input;
    s->inflater.avail_in = filled;
    return true;
}

static bool stream_start(image_stream *s, const input_file *file, int64_t first_chunk, error *err)
{
    uint8_t head[CHUNK_HEAD_SIZE];
    if (!input_file_read(file, first_chunk, head, sizeof head, err))
        return false;
    s->file = file;
    s->offset = first_chunk + CHUNK_HEAD_SIZE;
    s->chunk_left = load_be(head, 4);
    s->crc = chunk_crc(0, "IDAT", 4);
    s->ended = false;
    isal_inflate_init(&s->inflater);
    s->inflater.crc_flag = ISAL_ZLIB;
    return true;
}

static bool stream_is_finished(const image_stream *s)
{
    return s->inflater.block_state == ISAL_BLOCK_FINISH;
}

/* Stops short of `size` only where the stream ends, with a checksum that holds. */
static bool stream_inflate(image_stream *s, uint8_t *into, uint32_t size, error *err)
{
    struct inflate_state *inflater = &s->inflater;
    inflater->next_out = into;
    inflater->avail_out = size;
    while (inflater->avail_out > 0 && !stream_is_finished(s)) {
        if (inflater->avail_in == 0 && !refill(s, err))
            return false;
        const bool is_starved = inflater->avail_in == 0;
        const int status = isal_inflate(inflater);
        if (status != ISAL_DECOMP_OK)
            return fail_damaged(err, status == ISAL_INCORRECT_CHECKSUM ? "a checksum is wrong"
                                                                       : "they do not decompress");
        if (is_starved && inflater->avail_out > 0 && !stream_is_finished(s))
            return fail_truncated(err);
    }
    return true;
}

static bool stream_read(image_stream *s, uint8_t *into, size_t size, error *err)
{
    enum { MOST_AT_ONCE = 1 << 30 };
    for (size_t done = 0; done < size; done += MOST_AT_ONCE) {
        if (!stream_inflate(s, into + done, smaller(size - done, MOST_AT_ONCE), err))
            return false;
        if (s->inflater.avail_out > 0)
            return fail_damaged(err, "some rows are missing");
    }
    return true;
}

/* Reaches the checksums, past any data beyond the last row. */
static bool stream_finish(image_stream *s, error *err)
{
    uint8_t surplus[1 << 14];
    while (!stream_is_finished(s))
        if (!stream_inflate(s, surplus, sizeof surplus, err))
            return false;
    while (!s->ended)
        if (!refill(s, err))
            return false;
    return true;
}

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
    if (!stream_read(&p->stream, slot, size, p->err))
        return false;
    for (size_t at = 0; at < size; at += pitch)
        if (slot[at] >= FILTER_COUNT)
            return fail_damaged(p->err, "a row has an unknown filter");
    return index + 1 < p->band_count || stream_finish(&p->stream, p->err);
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
    p->failed = !stream_start(&p->stream, file, first_image_chunk, err);
    parallel_for(smaller(band_count, 2), take_role, p);
    const bool read = !p->failed;
    free(p);
    return read;
}
