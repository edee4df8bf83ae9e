/* libjpeg-turbo writes the headers and chooses the tables, a kernel codes the scan in pieces, and
 * the host joins them. The file has the same bytes as the one that write.c makes. */
#include "codec/jpeg/write_device.h"

#include "codec/bytes.h"
#include "codec/jpeg/compressor.h"
#include "codec/jpeg/markers.h"
#include "codec/jpeg_write.h"
#include "codec/pieces.h"

#include <stdlib.h>

CODEC_PROGRAM(jpeg_write);

_Static_assert(sizeof(jpeg_scan_tables) <= MAX_PIECE_TABLE_BYTES, "the tables go in one copy");

/* A photograph at quality 100 takes about this much. Only noise takes more. */
enum { EXPECTED_BLOCK_BYTES = 40 };

typedef struct scan_plan {
    imf_buffer pixels;
    jpeg_scan_layout layout;
    jpeg_scan_tables tables;
    int32_t pieces;
} scan_plan;

double jpeg_write_saving_ns(const encoder *e)
{
    const double ns_per_sample = 1;
    const imf_image *shape = &e->info.shape;
    /* A small file is progressive, which only libjpeg-turbo writes. */
    if (e->options.compression == COMPRESSION_SMALL)
        return 0;
    return ns_per_sample * shape->width * shape->height * shape->colors;
}

/* Gives each symbol its code, as jpeg_codes holds them. */
static void expand_huffman_table(const JHUFF_TBL *table, uint32_t by_symbol[256])
{
    uint32_t code = 0;
    for (int length = 1, at = 0; length <= 16; length++, code *= 2)
        for (int i = 0; i < table->bits[length]; i++)
            by_symbol[table->huffval[at++]] = code++ << 8 | length;
}

static void copy_tables(j_compress_ptr jpeg, int index, jpeg_scan_tables *tables)
{
    for (int i = 0; i < DCTSIZE2; i++) {
        const uint32_t divisor = 8 * jpeg->quant_tbl_ptrs[index]->quantval[i];
        tables->quantizers[index][i] = (jpeg_quantizer){divisor / 2, UINT32_MAX / divisor + 1};
    }

    uint32_t dc[256] = {0}, ac[256] = {0};
    expand_huffman_table(jpeg->dc_huff_tbl_ptrs[index], dc);
    expand_huffman_table(jpeg->ac_huff_tbl_ptrs[index], ac);
    jpeg_codes *codes = &tables->codes[index];
    for (int symbol = 0; symbol < JPEG_DC_SYMBOLS; symbol++)
        codes->dc[symbol] = dc[symbol];
    for (int length = 0; length < JPEG_AC_LENGTHS; length++)
        for (int run = 0; run < JPEG_AC_RUNS; run++)
            codes->ac[length][run] = ac[run << 4 | length];
}

static void plan_scan(j_compress_ptr jpeg, const band *b, void *context)
{
    (void)b;
    scan_plan *plan = context;
    /* The frame's and the scan's headers are written with the first rows, however few. */
    JSAMPROW no_row = NULL;
    jpeg_write_scanlines(jpeg, &no_row, 0);
    copy_tables(jpeg, 0, &plan->tables);
    copy_tables(jpeg, 1, &plan->tables);

    const int32_t mcus = (int32_t)(jpeg->MCUs_per_row * jpeg->MCU_rows_in_scan);
    const int32_t interval = jpeg->restart_interval ? (int32_t)jpeg->restart_interval : mcus;
    const int piece_mcus = jpeg_piece_mcus(jpeg->blocks_in_MCU);
    plan->layout = (jpeg_scan_layout){.mcu_blocks = jpeg->blocks_in_MCU,
                                      .mcus_across = (int32_t)jpeg->MCUs_per_row,
                                      .mcus = mcus,
                                      .interval_mcus = interval,
                                      .interval_pieces = (int32_t)divide_up(interval, piece_mcus)};
    plan->pieces = mcus / interval * plan->layout.interval_pieces +
                   (int32_t)divide_up(mcus % interval, piece_mcus);
}

static void launch_scan(const imf_job *job, const piece_buffers *buffers, const void *context)
{
    const scan_plan *plan = context;
    imf_launch(job, "jpeg_write_pieces", imf_over_size(plan->pieces, 1, 1), plan->pixels,
               plan->layout, buffers->tables, buffers->output, buffers->space);
}

/* Appends bits to a scan, in which a 0 follows each byte that would look like a marker. */
typedef struct scan_writer {
    uint8_t *at;
    uint64_t pending; /* in its low bits */
    int count;        /* under 32 between calls */
} scan_writer;

static inline void put_byte(scan_writer *w, uint8_t byte)
{
    *w->at++ = byte;
    if (byte == MARKER_PREFIX)
        *w->at++ = 0;
}

static inline bool has_full_byte(uint32_t word)
{
    return ((~word - 0x01010101U) & word & 0x80808080U) != 0;
}

/* Takes up to 32 bits. */
static inline void put_bits(scan_writer *w, uint32_t bits, int count)
{
    w->pending = w->pending << count | bits;
    w->count += count;
    if (w->count < 32)
        return;
    w->count -= 32;
    const uint32_t word = (uint32_t)(w->pending >> w->count);
    if (has_full_byte(word)) {
        for (int shift = 24; shift >= 0; shift -= 8)
            put_byte(w, (uint8_t)(word >> shift));
    } else {
        store_be(w->at, 4, word);
        w->at += 4;
    }
}

/* Joins pieces `first` to `end - 1`, pads them with ones to a whole byte, and adds a marker. */
static bool append_interval(band *file, const coded_pieces *coded, int first, int end, int marker)
{
    size_t bytes = 0;
    for (int i = first; i < end; i++)
        bytes += divide_up(coded->entries[i].bits, 8);
    const size_t if_all_are_stuffed = 2 * bytes, marker_size = 2;
    if (!band_reserve(file, file->size + if_all_are_stuffed + marker_size))
        return false;

    scan_writer w = {.at = file->bytes + file->size};
    for (int i = first; i < end; i++) {
        const uint32_t *word = coded->output + coded->entries[i].first_word;
        int left = (int)coded->entries[i].bits;
        for (; left >= 32; left -= 32)
            put_bits(&w, *word++, 32);
        if (left)
            put_bits(&w, *word >> (32 - left), left);
    }
    const int padding = -w.count & 7;
    put_bits(&w, (1U << padding) - 1, padding);
    for (int shift = w.count - 8; shift >= 0; shift -= 8)
        put_byte(&w, (uint8_t)(w.pending >> shift));
    *w.at++ = MARKER_PREFIX;
    *w.at++ = (uint8_t)marker;
    file->size = w.at - file->bytes;
    return true;
}

/* `file` arrives with the headers, and serves as a buffer. */
static bool write_file(encoder *e, band *file, const scan_plan *plan, const coded_pieces *coded)
{
    enum { BYTES_PER_WRITE = 256 << 10 };
    const int step = plan->layout.interval_pieces;
    for (int first = 0; first < plan->pieces; first += step) {
        const bool is_last = first + step >= plan->pieces;
        const int restart = MARKER_FIRST_RESTART + first / step % RESTART_MARKERS;
        if (!append_interval(file, coded, first, (int)smaller(first + step, plan->pieces),
                             is_last ? MARKER_END_OF_IMAGE : restart))
            return false;
        if (is_last || file->size >= BYTES_PER_WRITE) {
            if (!encoder_put(e, file->bytes, file->size))
                return false;
            file->size = 0;
        }
    }
    return true;
}

codec_outcome jpeg_write_from_device(encoder *e, const slice *from, const slice_facts *facts,
                                     const codec_device *on, error *err)
{
    (void)facts;
    scan_plan plan = {.pixels = from->colors};
    band file = {.y1 = from->colors.height};
    codec_job job;
    codec_job_begin(&job, &jpeg_write_program, on, from);

    bool ok = compressor_run(e, &file, plan_scan, &plan);
    if (ok) {
        const int64_t blocks = (int64_t)plan.layout.mcus * plan.layout.mcu_blocks;
        const piece_plan pieces = {.count = plan.pieces,
                                   .expected_bytes = blocks * EXPECTED_BLOCK_BYTES,
                                   .tables = {(const uint8_t *)&plan.tables, sizeof plan.tables},
                                   .launch = launch_scan,
                                   .context = &plan};
        coded_pieces coded;
        if (pieces_code(&job, &pieces, &coded))
            ok = write_file(e, &file, &plan, &coded);
    }
    if (!ok)
        output_file_fail(&e->file, err);
    free(file.bytes);
    const codec_outcome outcome = codec_job_end(&job, err);
    return ok ? outcome : CODEC_FAILED;
}
