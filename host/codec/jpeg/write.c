/* Each band of rows is encoded as a JPEG of its own. With the standard Huffman tables their scans
 * join, at restart markers, into the very file that one encoder would write. */
#include "codec/bands.h"
#include "codec/bytes.h"
#include "codec/encoder.h"
#include "codec/exif.h"
#include "codec/jpeg/errors.h"
#include "codec/jpeg/markers.h"
#include "codec/pixels/interleave.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* Above the default quality, colour is kept at full resolution. */
enum { DEFAULT_QUALITY = 90 };
enum { BAND_PIXELS = 1 << 19, MAX_MCU_SIDE = 2 * DCTSIZE, MAX_PROFILE_SIZE = 255 * 65519 };

typedef struct jpeg_job {
    encoder *encoder;
    const slice *from;
    int quality;
    int32_t band_height;
} jpeg_job;

typedef struct band_compressor {
    struct jpeg_compress_struct jpeg;
    jpeg_errors errors;
    struct jpeg_destination_mgr output;
} band_compressor;

static boolean grow_output(j_compress_ptr jpeg)
{
    band *b = jpeg->client_data;
    const size_t used = b->capacity;
    if (!band_reserve(b, 2 * used))
        ERREXIT1(jpeg, JERR_OUT_OF_MEMORY, 0);
    jpeg->dest->next_output_byte = b->bytes + used;
    jpeg->dest->free_in_buffer = b->capacity - used;
    return TRUE;
}

static void start_output(j_compress_ptr jpeg)
{
    band *b = jpeg->client_data;
    if (!band_reserve(b, 1 << 16))
        ERREXIT1(jpeg, JERR_OUT_OF_MEMORY, 0);
    jpeg->dest->next_output_byte = b->bytes;
    jpeg->dest->free_in_buffer = b->capacity;
}

static void end_output(j_compress_ptr jpeg)
{
    band *b = jpeg->client_data;
    b->size = b->capacity - jpeg->dest->free_in_buffer;
}

static void configure(const jpeg_job *job, j_compress_ptr jpeg, int32_t rows)
{
    const imf_image *shape = &job->encoder->info.shape;
    jpeg->image_width = shape->width;
    jpeg->image_height = rows;
    jpeg->input_components = shape->colors;
    jpeg->in_color_space = shape->colors == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(jpeg);
    jpeg_set_quality(jpeg, job->quality, TRUE);
    if (job->quality > DEFAULT_QUALITY)
        jpeg->comp_info[0].h_samp_factor = jpeg->comp_info[0].v_samp_factor = 1;
    if (job->encoder->options.compression == COMPRESSION_SMALL)
        jpeg_simple_progression(jpeg);
    if (job->band_height < shape->height)
        jpeg->restart_in_rows = job->band_height / (DCTSIZE * jpeg->comp_info[0].v_samp_factor);

    const double x_dpi = round(shape->x_dpi), y_dpi = round(shape->y_dpi);
    if (x_dpi >= 1 && y_dpi >= 1 && x_dpi <= UINT16_MAX && y_dpi <= UINT16_MAX) {
        jpeg->density_unit = DENSITY_PER_INCH;
        jpeg->X_density = (UINT16)x_dpi;
        jpeg->Y_density = (UINT16)y_dpi;
    }
}

static void write_metadata(const image_info *info, j_compress_ptr jpeg)
{
    const size_t size = sizeof EXIF_PREFIX + info->exif.size;
    if (info->exif.size && size <= MAX_SEGMENT_DATA) {
        JOCTET *segment = jpeg->mem->alloc_large((j_common_ptr)jpeg, JPOOL_IMAGE, size);
        memcpy(segment, EXIF_PREFIX, sizeof EXIF_PREFIX);
        memcpy(segment + sizeof EXIF_PREFIX, info->exif.data, info->exif.size);
        jpeg_write_marker(jpeg, MARKER_EXIF, segment, size);
    }
    if (info->icc_profile.size && info->icc_profile.size <= MAX_PROFILE_SIZE)
        jpeg_write_icc_profile(jpeg, info->icc_profile.data, info->icc_profile.size);
}

static void compress_band(const jpeg_job *job, band_compressor *c, const band *b)
{
    enum { ROWS_AT_ONCE = 2 };
    j_compress_ptr jpeg = &c->jpeg;
    jpeg_create_compress(jpeg);
    jpeg->dest = &c->output;
    configure(job, jpeg, b->y1 - b->y0);
    jpeg_start_compress(jpeg, TRUE);
    if (b->index == 0)
        write_metadata(&job->encoder->info, jpeg);

    JSAMPARRAY rows = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE,
                                              slice_row_bytes(job->from), ROWS_AT_ONCE);
    for (int32_t y = b->y0; y < b->y1; y += ROWS_AT_ONCE) {
        const int count = (int)smaller(b->y1 - y, ROWS_AT_ONCE);
        for (int i = 0; i < count; i++)
            pixels_join(job->from, y + i, rows[i]);
        jpeg_write_scanlines(jpeg, rows, count);
    }
    jpeg_finish_compress(jpeg);
}

static bool encode_band(void *context, band *b)
{
    band_compressor *c = (band_compressor *)b->scratch;
    *c = (band_compressor){.jpeg.client_data = b,
                           .output = {.init_destination = start_output,
                                      .empty_output_buffer = grow_output,
                                      .term_destination = end_output}};
    c->jpeg.err = jpeg_errors_init(&c->errors);
    if (setjmp(c->errors.escape)) {
        jpeg_destroy_compress(&c->jpeg);
        errno = c->errors.manager.msg_code == JERR_OUT_OF_MEMORY ? ENOMEM : EIO;
        return false;
    }
    compress_band(context, c, b);
    jpeg_destroy_compress(&c->jpeg);
    return true;
}

static uint8_t *after_segment(uint8_t *segment)
{
    return segment + 2 + load_be(segment + 2, 2);
}

/* In a file that libjpeg has just written, so it is there. */
static uint8_t *find_segment(const band *b, int marker)
{
    uint8_t *segment = b->bytes + 2;
    while (segment[1] != marker)
        segment = after_segment(segment);
    return segment;
}

static bool emit_band(void *context, const band *b)
{
    enum { FRAME_HEIGHT_AT = 5 };
    const jpeg_job *job = context;
    const int32_t height = job->from->colors.height;
    const uint8_t *start = b->bytes;
    if (b->index > 0)
        start = after_segment(find_segment(b, MARKER_START_OF_SCAN));
    else if (b->y1 < height)
        store_be(find_segment(b, MARKER_BASELINE_FRAME) + FRAME_HEIGHT_AT, 2, height);
    if (b->y1 < height)
        b->bytes[b->size - 1] = MARKER_FIRST_RESTART + b->index % RESTART_MARKERS;
    return encoder_put(job->encoder, start, b->bytes + b->size - start);
}

/* Whole MCUs, and no more of them than a restart interval can count. */
static int32_t choose_band_height(int32_t width)
{
    const size_t padded_width = divide_up(width, MAX_MCU_SIDE) * MAX_MCU_SIDE;
    return MAX_MCU_SIDE * band_height_for(padded_width * MAX_MCU_SIDE, BAND_PIXELS);
}

static bool write_jpeg(encoder *e, const slice *from, const slice_facts *facts)
{
    (void)facts;
    const int32_t height = from->colors.height;
    /* A small file's Huffman tables are fitted to the whole image. */
    const bool is_one_band = e->options.compression == COMPRESSION_SMALL;
    jpeg_job job = {.encoder = e,
                    .from = from,
                    .quality = e->options.quality ? e->options.quality : DEFAULT_QUALITY,
                    .band_height = is_one_band ? height : choose_band_height(from->colors.width)};
    return bands_encode(&(band_job){.height = height,
                                    .band_height = job.band_height,
                                    .scratch_bytes = sizeof(band_compressor),
                                    .encode = encode_band,
                                    .emit = emit_band,
                                    .context = &job});
}

const encoder_class jpeg_encoder_class = {
    .size = sizeof(encoder), .name = "JPEG", .max_side = JPEG_MAX_DIMENSION, .write = write_jpeg};
