/* Kernels filter the rows and deflate them in pieces, and the host puts those in chunks. The file
 * has the same pixels and the same other chunks as the one that write.c makes. */
#include "codec/png/write_device.h"

#include "codec/bytes.h"
#include "codec/deflate.h"
#include "codec/pieces.h"
#include "codec/pixels/interleave.h"
#include "codec/pixels/palette.h"
#include "codec/png/chunks.h"
#include "codec/png/header.h"
#include "codec/png_write.h"

#include <stdlib.h>
#include <zlib.h>

CODEC_PROGRAM(png_write);

/* The kernels count the stream's bytes in an int. */
enum { MAX_STREAM_BYTES = INT32_MAX - 2 * DEFLATE_PIECE_BYTES };

/* Noise grows by about this much in each piece. */
enum { PIECE_OVERHEAD_BYTES = 512 };

typedef struct stream_plan {
    const slice *from;
    png_palette palette; /* its `bits` are 0 if the pixels are stored as samples */
    png_stream_layout layout;
    int32_t pieces;
    imf_buffer stream, tokens;
} stream_plan;

double png_write_saving_ns(const encoder *e)
{
    const double ns_per_byte = 1.5;
    const imf_image *shape = &e->info.shape;
    const double pixel_size = image_plane_count(shape) * imf_type_size(shape->type);
    const double bytes = (pixel_size * shape->width + 1) * shape->height;
    const compression level = e->options.compression;
    if (level == COMPRESSION_SMALL || level == COMPRESSION_NONE || bytes > MAX_STREAM_BYTES)
        return 0;
    return ns_per_byte * bytes;
}

static int compare_words(const void *left, const void *right)
{
    const uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

static void sort_palette(const slice_facts *facts, png_palette *palette)
{
    palette->count = facts->palette_size;
    palette->bits = palette_index_bits(facts);
    for (int i = 0; i < palette->count; i++)
        palette->colors[i] = load_be(facts->palette[i], 3) << 8 | i;
    qsort(palette->colors, palette->count, sizeof palette->colors[0], compare_words);
}

static void launch_kernels(const imf_job *job, const piece_buffers *buffers, const void *context)
{
    const stream_plan *plan = context;
    const imf_buffer colors = plan->from->colors;
    const imf_buffer alpha = plan->from->alpha.data ? plan->from->alpha : colors;
    if (plan->palette.bits)
        imf_launch(job, "png_write_indexes",
                   imf_over_size(plan->layout.row_size - 1, colors.height, 1), colors,
                   buffers->tables, plan->layout, plan->stream, buffers->output);
    else
        imf_launch(job, "png_write_paeth", imf_over_size(colors.width, colors.height, 1), colors,
                   alpha, plan->layout, plan->stream);

    for (int32_t first = 0; first < plan->pieces; first += DEFLATE_PIECES_AT_ONCE) {
        const int32_t count = (int32_t)smaller(plan->pieces - first, DEFLATE_PIECES_AT_ONCE);
        imf_launch(job, "png_write_deflate", imf_over_rect((imf_rect){first, 0, count, 1}, 1),
                   plan->stream, plan->layout, plan->tokens, buffers->output, buffers->space);
    }
}

/* False if the job has failed, or if the plan has a palette that lacks a pixel's colour. */
static bool compress_rows(codec_job *job, stream_plan *plan, coded_pieces *coded)
{
    const imf_buffer *colors = &plan->from->colors;
    const int bits = plan->palette.bits;
    const int64_t row_bytes =
        bits ? divide_up((int64_t)colors->width * bits, 8) : (int64_t)slice_row_bytes(plan->from);
    const int64_t size = (1 + row_bytes) * colors->height;
    plan->layout =
        (png_stream_layout){.size = (int32_t)size,
                            .row_size = (int32_t)(1 + row_bytes),
                            .pixel_size = bits ? 1 : (int32_t)slice_pixel_bytes(plan->from),
                            .holds_differences = bits == 0};
    plan->pieces = (int32_t)divide_up(size, DEFLATE_PIECE_BYTES);
    plan->stream = imf_alloc_array(&job->abi, IMF_U8, size + DEFLATE_STREAM_PADDING);
    plan->tokens = imf_alloc_array(&job->abi, IMF_U16,
                                   smaller(size, DEFLATE_PIECES_AT_ONCE * DEFLATE_PIECE_BYTES));

    const piece_plan pieces = {.count = plan->pieces,
                               .expected_bytes =
                                   size + (int64_t)plan->pieces * PIECE_OVERHEAD_BYTES,
                               .tables = {(const uint8_t *)&plan->palette, sizeof plan->palette},
                               .launch = launch_kernels,
                               .context = plan};
    return pieces_code(job, &pieces, coded);
}

static uint32_t stream_checksum(const stream_plan *plan, const coded_pieces *coded)
{
    uint32_t checksum = 1;
    for (int32_t i = 0; i < plan->pieces; i++) {
        const int64_t left = plan->layout.size - (int64_t)i * DEFLATE_PIECE_BYTES;
        checksum = adler32_combine(checksum, coded->entries[i].checksum,
                                   smaller(left, DEFLATE_PIECE_BYTES));
    }
    return checksum;
}

/* Each chunk takes as many whole parts of the zlib stream as fit. */
static bool write_chunks(encoder *e, const blob *parts, int count)
{
    for (int first = 0, end = 0; first < count; first = end) {
        size_t size = parts[end++].size;
        while (end < count && size + parts[end].size <= MAX_IMAGE_CHUNK_SIZE)
            size += parts[end++].size;
        if (!chunk_write_parts(e, "IDAT", parts + first, end - first))
            return false;
    }
    return true;
}

static bool write_file(encoder *e, const slice_facts *facts, const stream_plan *plan,
                       const coded_pieces *coded)
{
    blob *parts = arena_alloc(&e->memory, plan->pieces + 2, sizeof *parts);
    if (!parts)
        return false;
    uint8_t trailer[ZLIB_TRAILER_SIZE];
    store_be(trailer, sizeof trailer, stream_checksum(plan, coded));
    int count = 0;
    parts[count++] = (blob){ZLIB_HEADER, sizeof ZLIB_HEADER};
    for (int32_t i = 0; i < plan->pieces; i++) {
        const piece_entry *entry = &coded->entries[i];
        parts[count++] =
            (blob){(const uint8_t *)(coded->output + entry->first_word), entry->bits / 8};
    }
    parts[count++] = (blob){trailer, sizeof trailer};

    if (!header_write(e, facts, plan->palette.bits) || !write_chunks(e, parts, count))
        return false;
    return chunk_write(e, "IEND", NULL, 0);
}

codec_outcome png_write_from_device(encoder *e, const slice *from, const slice_facts *facts,
                                    const codec_device *on, error *err)
{
    codec_job job;
    codec_job_begin(&job, &png_write_program, on, from);
    stream_plan plan = {.from = from};
    coded_pieces coded;
    bool is_coded = false;
    if (palette_applies(from, facts)) {
        sort_palette(facts, &plan.palette);
        is_coded = compress_rows(&job, &plan, &coded);
    }
    if (!is_coded) {
        plan.palette.bits = 0;
        is_coded = compress_rows(&job, &plan, &coded);
    }

    if (is_coded && !write_file(e, facts, &plan, &coded)) {
        output_file_fail(&e->file, err);
        codec_job_end(&job, err);
        return CODEC_FAILED;
    }
    return codec_job_end(&job, err);
}
