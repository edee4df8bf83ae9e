/* libtiff needs to seek, and puts a directory between one plane and the next, which ImageJ would
 * read as pixels. So both layouts are written here, front to back:
 *
 *   uncompressed: the first directory, every plane, the other directories;
 *   deflated:     a directory and its strips, for each page. */
#include "base/log.h"
#include "codec/bytes.h"
#include "codec/deflate.h"
#include "codec/encoder.h"
#include "codec/pixels/interleave.h"
#include "codec/tiff/description.h"
#include "codec/tiff/ome_description.h"
#include "codec/tiff/tags.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <tiff.h>

/* Classic TIFF has 32-bit offsets. */
static const double CLASSIC_LIMIT = UINT32_MAX;

typedef struct tiff_encoder {
    encoder base;
    tiff_directory directory;
    int64_t position; /* in the file */
    int64_t first_plane;
    bool lists_every_plane;
} tiff_encoder;

typedef struct page_writing {
    tiff_encoder *encoder;
    const slice *from;
    /* A deflated page is held here until its directory is written. */
    band strips;
    uint8_t *offsets, *sizes;
} page_writing;

static bool is_deflated(const encoder *e)
{
    return e->options.compression == COMPRESSION_FAST ||
           e->options.compression == COMPRESSION_SMALL;
}

static bool is_ome(const encoder *e)
{
    return e->class == &ome_tiff_encoder_class;
}

static bool is_last_slice(const encoder *e)
{
    return e->slices_written + 1 == imf_slice_count(&e->info.shape);
}

static int offset_bytes(const tiff_encoder *e)
{
    return field_type_bytes(directory_offset_type(&e->directory));
}

static bool put(tiff_encoder *e, const void *data, size_t size)
{
    e->position += (int64_t)size;
    return encoder_put(&e->base, data, size);
}

static bool align_for_directory(tiff_encoder *e)
{
    return put(e, "", e->position % 2);
}

static bool put_directory(tiff_encoder *e, int64_t next)
{
    FILE *out = e->base.file.stream;
    e->position += directory_write(&e->directory, out, e->position, next);
    tags_trim(&e->directory);
    if (is_ome(&e->base))
        directory_set(&e->directory, TIFFTAG_IMAGEDESCRIPTION, FIELD_ASCII, NULL, 0);
    return !ferror(out);
}

static size_t load_rows(const page_writing *job, const band *b, uint8_t *rows)
{
    const size_t row_bytes = slice_row_bytes(job->from), size = (b->y1 - b->y0) * row_bytes;
    for (int32_t y = b->y0; y < b->y1; y++)
        pixels_join(job->from, y, rows + (y - b->y0) * row_bytes);
    if (tags_say_signed(&job->encoder->base.info))
        samples_toggle_sign(rows, size / 2);
    return size;
}

static int32_t rows_per_band(const encoder *e, const slice *from)
{
    const size_t band_bytes = deflate_band_bytes(e->options.compression);
    return (int32_t)smaller(band_height_for(slice_row_bytes(from), band_bytes),
                            from->colors.height);
}

static bool load_band(void *context, band *b)
{
    b->size = load_rows(context, b, b->scratch);
    return true;
}

static bool put_band(void *context, const band *b)
{
    return put(((page_writing *)context)->encoder, b->scratch, b->size);
}

static void describe_plane(tiff_encoder *e, int32_t index, int64_t plane_bytes)
{
    const int64_t offset = e->first_plane + index * plane_bytes;
    tags_describe_strips(&e->directory, false, e->base.info.shape.height,
                         (blob){(const uint8_t *)&offset, offset_bytes(e)},
                         (blob){(const uint8_t *)&plane_bytes, offset_bytes(e)});
}

/* Past 4 GB ImageJ expects one directory, and takes the count from the description. */
static bool put_first_directory(tiff_encoder *e, int64_t plane_bytes)
{
    const int32_t slices = imf_slice_count(&e->base.info.shape);
    describe_plane(e, 0, plane_bytes);
    e->first_plane = e->position + directory_size(&e->directory);
    describe_plane(e, 0, plane_bytes);

    const int64_t end = e->first_plane + slices * plane_bytes;
    const double directories = (double)directory_table_size(&e->directory) * slices;
    e->lists_every_plane = e->directory.is_big || (double)end + directories < CLASSIC_LIMIT;
    if (!e->lists_every_plane && slices > 1)
        log_line(LOG_NOTICE,
                 "%s: past 4 GB, programs other than ImageJ and tifffile see only the first of its "
                 "%d slices; a name that ends in .ome.tif gets a page for each",
                 e->base.file.name, slices);
    return put_directory(e, slices > 1 && e->lists_every_plane ? end + end % 2 : 0);
}

static bool put_other_directories(tiff_encoder *e, int64_t plane_bytes)
{
    const int32_t count = e->lists_every_plane ? imf_slice_count(&e->base.info.shape) : 1;
    bool written = count == 1 || align_for_directory(e);
    for (int32_t i = 1; i < count && written; i++) {
        describe_plane(e, i, plane_bytes);
        written = put_directory(e, i + 1 < count ? e->position + directory_size(&e->directory) : 0);
    }
    return written;
}

static bool write_plane(tiff_encoder *e, const slice *from)
{
    const int64_t plane_bytes = (int64_t)slice_row_bytes(from) * from->colors.height;
    const int32_t rows = rows_per_band(&e->base, from);
    page_writing job = {.encoder = e, .from = from};
    const band_job bands = {.height = from->colors.height,
                            .band_height = rows,
                            .scratch_bytes = rows * slice_row_bytes(from),
                            .encode = load_band,
                            .emit = put_band,
                            .context = &job};
    if (e->base.slices_written == 0 && !put_first_directory(e, plane_bytes))
        return false;
    if (!bands_encode(&bands))
        return false;
    if (is_last_slice(&e->base))
        return put_other_directories(e, plane_bytes);
    return true;
}

/* Strips have no predictor: ImageJ ignores one in a deflated file, and shows the differences. */
static bool deflate_strip(void *context, band *b)
{
    const page_writing *job = context;
    uint8_t *rows = b->scratch + deflate_scratch_bytes();
    const deflate_piece strip = {.input = {rows, load_rows(job, b, rows)},
                                 .level = job->encoder->base.options.compression,
                                 .ends_stream = true};
    if (!deflate_start(b) || !deflate_append(b, strip))
        return false;
    store_be(b->bytes + b->size, ZLIB_TRAILER_SIZE, b->checksum);
    b->size += ZLIB_TRAILER_SIZE;
    return true;
}

static bool hold_strip(void *context, const band *b)
{
    page_writing *job = context;
    band *strips = &job->strips;
    const int word = offset_bytes(job->encoder);
    const size_t size = strips->size + b->size;
    if (size > strips->capacity && !band_reserve(strips, size + size / 2))
        return false;
    memcpy(strips->bytes + strips->size, b->bytes, b->size);
    strips->size = size;
    store_uint(job->sizes + (size_t)b->index * word, word, false, b->size);
    return true;
}

static bool put_deflated_page(tiff_encoder *e, const page_writing *job, int32_t rows,
                              size_t table_bytes)
{
    const int word = offset_bytes(e);
    const blob offsets = {job->offsets, table_bytes}, sizes = {job->sizes, table_bytes};
    tags_describe_strips(&e->directory, true, rows, offsets, sizes);
    int64_t end = e->position + directory_size(&e->directory);
    for (size_t at = 0; at < table_bytes; at += word) {
        int64_t size = 0;
        memcpy(&size, job->sizes + at, word);
        store_uint(job->offsets + at, word, false, end);
        end += size;
    }
    tags_describe_strips(&e->directory, true, rows, offsets, sizes);
    if (!put_directory(e, is_last_slice(&e->base) ? 0 : end + end % 2) ||
        !put(e, job->strips.bytes, job->strips.size))
        return false;
    return align_for_directory(e);
}

static bool write_deflated_page(tiff_encoder *e, const slice *from)
{
    const int32_t rows = rows_per_band(&e->base, from);
    const size_t table_bytes = divide_up(from->colors.height, rows) * offset_bytes(e);
    uint8_t *tables = calloc(2, table_bytes);
    if (!tables)
        return false;
    page_writing job = {
        .encoder = e, .from = from, .offsets = tables, .sizes = tables + table_bytes};
    const band_job bands = {.height = from->colors.height,
                            .band_height = rows,
                            .scratch_bytes = deflate_scratch_bytes() + rows * slice_row_bytes(from),
                            .encode = deflate_strip,
                            .emit = hold_strip,
                            .context = &job};
    bool written = bands_encode(&bands);
    if (written)
        written = put_deflated_page(e, &job, rows, table_bytes);
    free(job.strips.bytes);
    free(tables);
    return written;
}

/* ImageJ cannot open BigTIFF, so it is used only where nothing else will do. The choice comes
 * before the sizes are known, so it allows for data that does not compress. */
static bool needs_big_tiff(const tiff_encoder *e, const slice *from)
{
    enum { PAGE_OVERHEAD = 2048 };
    const imf_image *shape = &e->base.info.shape;
    const double page_bytes =
        (double)slice_row_bytes(from) * shape->height * (is_deflated(&e->base) ? 1.01 : 1) +
        PAGE_OVERHEAD;
    const bool needs_every_directory =
        is_ome(&e->base) || is_deflated(&e->base) || !description_counts_planes(shape);
    const double pages = needs_every_directory ? imf_slice_count(shape) : 1;
    return pages * page_bytes + (double)directory_size(&e->directory) >= CLASSIC_LIMIT;
}

static bool start_file(tiff_encoder *e, const slice *from, const slice_facts *facts)
{
    encoder *base = &e->base;
    const display_range range = base->sink.stores_range ? facts->range : (display_range){0};
    if (is_ome(base))
        ome_drop_unstorable(&base->info, base->file.name);
    const char *description = is_ome(base)
                                  ? ome_description_format(&base->info.shape, &base->memory)
                                  : description_format(&base->info, range, &base->memory);
    if (!description || !tags_describe(&e->directory, &base->info, facts->channel_ranges,
                                       description, &base->memory)) {
        errno = ENOMEM;
        return false;
    }
    e->directory.is_big = needs_big_tiff(e, from);
    e->position = directory_write_file_header(&e->directory, base->file.stream);
    return true;
}

static bool write_tiff(encoder *base, const slice *from, const slice_facts *facts)
{
    tiff_encoder *e = (tiff_encoder *)base;
    if (base->slices_written == 0 && !start_file(e, from, facts))
        return false;
    return is_deflated(base) ? write_deflated_page(e, from) : write_plane(e, from);
}

const encoder_class tiff_encoder_class = {
    .size = sizeof(tiff_encoder), .name = "TIFF", .holds_everything = true, .write = write_tiff};

const encoder_class ome_tiff_encoder_class = {.size = sizeof(tiff_encoder),
                                              .name = "OME-TIFF",
                                              .holds_everything = true,
                                              .write = write_tiff};
