/* Each band of rows is filtered and deflated by itself, and becomes an IDAT chunk. */
#include "codec/bytes.h"
#include "codec/deflate.h"
#include "codec/pixels/interleave.h"
#include "codec/pixels/palette.h"
#include "codec/png/chunks.h"
#include "codec/png/filters.h"
#include "codec/png/header.h"
#include "codec/png/write_device.h"

#include <stdlib.h>
#include <string.h>
#include <zlib.h>

typedef struct png_job {
    encoder *encoder;
    const slice *from;
    indexed_image indexed; /* has no rows unless there is a palette */
    size_t row_bytes;
    uint32_t checksum; /* of the bands written */
} png_job;

static void load_row(const png_job *job, int32_t y, uint8_t *row)
{
    if (y < 0) {
        memset(row, 0, job->row_bytes);
        return;
    }
    pixels_join(job->from, y, row);
    if (job->from->colors.type == IMF_U16)
        samples_swap(row, 2, job->row_bytes / 2);
}

static void filter_band(const png_job *job, const band *b, uint8_t *rows, uint8_t *filtered)
{
    const compression level = job->encoder->options.compression;
    const size_t size = job->row_bytes;
    const int pixel_bytes = (int)slice_pixel_bytes(job->from);
    uint8_t *above = rows, *row = rows + size;
    load_row(job, b->y0 - 1, above);
    for (int32_t y = b->y0; y < b->y1; y++, filtered += size + 1) {
        load_row(job, y, row);
        if (level == COMPRESSION_SMALL)
            filtered[0] = filter_choose(row, above, filtered + 1, size, pixel_bytes);
        else
            filtered[0] = level == COMPRESSION_NONE ? FILTER_NONE : FILTER_PAETH;
        filter_row(filtered[0], row, above, filtered + 1, size, pixel_bytes);
        uint8_t *spare = above;
        above = row;
        row = spare;
    }
}

/* Differences between indexes mean nothing, so these rows have no filter. */
static void copy_indexes(const png_job *job, const band *b, uint8_t *filtered)
{
    for (int32_t y = b->y0; y < b->y1; y++, filtered += job->row_bytes + 1) {
        filtered[0] = FILTER_NONE;
        memcpy(filtered + 1, job->indexed.rows + y * job->row_bytes, job->row_bytes);
    }
}

static size_t filtered_bytes(const png_job *job, int32_t rows)
{
    return (job->row_bytes + 1) * rows;
}

static bool encode_band(void *context, band *b)
{
    const png_job *job = context;
    uint8_t *rows = b->scratch + deflate_scratch_bytes(), *filtered = rows + 2 * job->row_bytes;
    if (job->indexed.rows)
        copy_indexes(job, b, filtered);
    else
        filter_band(job, b, rows, filtered);

    if (b->index == 0 && !deflate_start(b))
        return false;
    return deflate_append(b,
                          (deflate_piece){.input = {filtered, filtered_bytes(job, b->y1 - b->y0)},
                                          .level = job->encoder->options.compression,
                                          .holds_differences = !job->indexed.rows,
                                          .ends_stream = b->y1 == job->from->colors.height});
}

static bool emit_band(void *context, const band *b)
{
    png_job *job = context;
    job->checksum =
        adler32_combine(job->checksum, b->checksum, (z_off_t)filtered_bytes(job, b->y1 - b->y0));
    size_t size = b->size;
    if (b->y1 == job->from->colors.height) {
        store_be(b->bytes + size, ZLIB_TRAILER_SIZE, job->checksum);
        size += ZLIB_TRAILER_SIZE;
    }
    for (size_t at = 0; at < size; at += MAX_IMAGE_CHUNK_SIZE)
        if (!chunk_write(job->encoder, "IDAT", b->bytes + at,
                         smaller(size - at, MAX_IMAGE_CHUNK_SIZE)))
            return false;
    return true;
}

static bool write_pixels(png_job *job)
{
    const int32_t height = job->from->colors.height;
    const size_t band_bytes = deflate_band_bytes(job->encoder->options.compression);
    const int32_t band_height = smaller(band_height_for(job->row_bytes + 1, band_bytes), height);
    return bands_encode(&(band_job){.height = height,
                                    .band_height = band_height,
                                    .scratch_bytes = deflate_scratch_bytes() + 2 * job->row_bytes +
                                                     filtered_bytes(job, band_height),
                                    .encode = encode_band,
                                    .emit = emit_band,
                                    .context = job});
}

static bool write_png(encoder *e, const slice *from, const slice_facts *facts)
{
    png_job job = {.encoder = e, .from = from, .checksum = 1};
    if (palette_applies(from, facts) && !palette_index(from, facts, &job.indexed))
        return false;
    job.row_bytes = job.indexed.rows ? job.indexed.row_bytes : slice_row_bytes(from);

    bool ok = header_write(e, facts, job.indexed.rows ? job.indexed.bits : 0);
    if (ok)
        ok = write_pixels(&job);
    free(job.indexed.rows);
    if (!ok)
        return false;
    return chunk_write(e, "IEND", NULL, 0);
}

const encoder_class png_encoder_class = {.size = sizeof(encoder),
                                         .name = "PNG",
                                         .holds_16_bits = true,
                                         .holds_alpha = true,
                                         .holds_palette = true,
                                         .max_side = INT32_MAX,
                                         .write = write_png,
                                         .device_saving_ns = png_write_saving_ns,
                                         .write_from_device = png_write_from_device};
