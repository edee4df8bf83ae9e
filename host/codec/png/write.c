/* Each band of rows is filtered and deflated by itself, and becomes an IDAT chunk. */
#include "codec/bytes.h"
#include "codec/deflate.h"
#include "codec/pixels/interleave.h"
#include "codec/pixels/palette.h"
#include "codec/png/chunks.h"
#include "codec/png/filters.h"

#include <errno.h>
#include <math.h>
#include <png.h>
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

static bool write_image_header(const png_job *job)
{
    const imf_image *shape = &job->encoder->info.shape;
    uint8_t header[13] = {0};
    store_be(header, 4, shape->width);
    store_be(header + 4, 4, shape->height);
    header[8] = job->indexed.rows ? job->indexed.bits : 8 * imf_type_size(shape->type);
    header[9] = (job->indexed.rows || shape->luts ? PNG_COLOR_TYPE_PALETTE : 0) |
                (shape->colors == 3 ? PNG_COLOR_MASK_COLOR : 0) |
                (image_has_alpha(shape) ? PNG_COLOR_MASK_ALPHA : 0);
    return encoder_put(job->encoder, "\x89PNG\r\n\x1a\n", SIGNATURE_SIZE) &&
           chunk_write(job->encoder, "IHDR", header, sizeof header);
}

static bool write_profile(encoder *e)
{
    static const char name_and_method[] = "ICC profile\0";
    const blob profile = e->info.icc_profile;
    uLongf size = compressBound(profile.size);
    uint8_t *chunk = arena_alloc(&e->memory, sizeof name_and_method + size, 1);
    if (!chunk || compress(chunk + sizeof name_and_method, &size, profile.data, profile.size)) {
        errno = ENOMEM;
        return false;
    }
    memcpy(chunk, name_and_method, sizeof name_and_method);
    return chunk_write(e, "iCCP", chunk, sizeof name_and_method + size);
}

/* A profile overrides gAMA and cHRM, and may not stand beside sRGB. cICP overrides the profile. */
static bool write_color_space(encoder *e)
{
    const blob chunks = e->info.png_color_chunks;
    if (e->info.icc_profile.size == 0)
        return encoder_put(e, chunks.data, chunks.size);
    const blob code_points = chunk_find(chunks, "cICP");
    return encoder_put(e, code_points.data, code_points.size) && write_profile(e);
}

static bool write_palette(const png_job *job, const slice_facts *facts)
{
    if (job->indexed.rows)
        return chunk_write(job->encoder, "PLTE", facts->palette, 3 * facts->palette_size);
    const imf_lut *lut = job->encoder->info.shape.luts;
    if (!lut)
        return true;
    png_color palette[IMF_LUT_SIZE];
    for (int i = 0; i < IMF_LUT_SIZE; i++)
        palette[i] = (png_color){lut->red[i], lut->green[i], lut->blue[i]};
    return chunk_write(job->encoder, "PLTE", palette, sizeof palette);
}

static bool write_resolution(encoder *e)
{
    const double x = round(e->info.shape.x_dpi / 0.0254), y = round(e->info.shape.y_dpi / 0.0254);
    if (!(x >= 1 && y >= 1 && x <= PNG_UINT_31_MAX && y <= PNG_UINT_31_MAX))
        return true;
    uint8_t resolution[9] = {[8] = PNG_RESOLUTION_METER};
    store_be(resolution, 4, (uint32_t)x);
    store_be(resolution + 4, 4, (uint32_t)y);
    return chunk_write(e, "pHYs", resolution, sizeof resolution);
}

static bool write_header(const png_job *job, const slice_facts *facts)
{
    encoder *e = job->encoder;
    const blob exif = e->info.exif;
    return write_image_header(job) && write_color_space(e) && write_resolution(e) &&
           (!exif.size || chunk_write(e, "eXIf", exif.data, exif.size)) &&
           write_palette(job, facts);
}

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
        filtered[0] = level == COMPRESSION_NONE ? FILTER_NONE
                      : level == COMPRESSION_SMALL
                          ? filter_choose(row, above, filtered + 1, size, pixel_bytes)
                          : FILTER_PAETH;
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
    enum { MAX_CHUNK_SIZE = 1 << 22 };
    png_job *job = context;
    job->checksum =
        adler32_combine(job->checksum, b->checksum, (z_off_t)filtered_bytes(job, b->y1 - b->y0));
    size_t size = b->size;
    if (b->y1 == job->from->colors.height) {
        store_be(b->bytes + size, ZLIB_TRAILER_SIZE, job->checksum);
        size += ZLIB_TRAILER_SIZE;
    }
    for (size_t at = 0; at < size; at += MAX_CHUNK_SIZE)
        if (!chunk_write(job->encoder, "IDAT", b->bytes + at, smaller(size - at, MAX_CHUNK_SIZE)))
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
    if (facts->palette_size > 0 && from->colors.type == IMF_U8 && slice_plane_count(from) == 3 &&
        !palette_index(from, facts, &job.indexed))
        return false;
    job.row_bytes = job.indexed.rows ? job.indexed.row_bytes : slice_row_bytes(from);

    const bool written =
        write_header(&job, facts) && write_pixels(&job) && chunk_write(e, "IEND", NULL, 0);
    free(job.indexed.rows);
    return written;
}

const encoder_class png_encoder_class = {.size = sizeof(encoder),
                                         .name = "PNG",
                                         .holds_16_bits = true,
                                         .holds_alpha = true,
                                         .holds_palette = true,
                                         .max_side = INT32_MAX,
                                         .write = write_png};
