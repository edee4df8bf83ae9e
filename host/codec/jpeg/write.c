/* Each band of rows is encoded as a JPEG of its own. With the standard Huffman tables their scans
 * join, at restart markers, into the very file that one encoder would write. */
#include "codec/bytes.h"
#include "codec/jpeg/compressor.h"
#include "codec/jpeg/markers.h"
#include "codec/jpeg/write_device.h"
#include "codec/pixels/interleave.h"

typedef struct jpeg_job {
    encoder *encoder;
    const slice *from;
} jpeg_job;

static void compress_rows(j_compress_ptr jpeg, const band *b, void *context)
{
    enum { ROWS_AT_ONCE = 2 };
    const jpeg_job *job = context;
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
    const jpeg_job *job = context;
    return compressor_run(job->encoder, b, compress_rows, context);
}

static uint8_t *after_segment(uint8_t *segment)
{
    return segment + 2 + load_be(segment + 2, 2);
}

/* The segment must exist, as it does in a file that libjpeg-turbo has just written. */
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

static bool write_jpeg(encoder *e, const slice *from, const slice_facts *facts)
{
    (void)facts;
    jpeg_job job = {.encoder = e, .from = from};
    return bands_encode(&(band_job){.height = from->colors.height,
                                    .band_height = compressor_band_height(e),
                                    .encode = encode_band,
                                    .emit = emit_band,
                                    .context = &job});
}

const encoder_class jpeg_encoder_class = {.size = sizeof(encoder),
                                          .name = "JPEG",
                                          .max_side = JPEG_MAX_DIMENSION,
                                          .write = write_jpeg,
                                          .device_saving_ns = jpeg_write_saving_ns,
                                          .write_from_device = jpeg_write_from_device};
