#include "codec/bytes.h"
#include "codec/decoder.h"
#include "codec/exif.h"
#include "codec/jpeg/errors.h"
#include "codec/jpeg/markers.h"
#include "codec/pixels/unpack.h"

#include <stdlib.h>
#include <string.h>

/* Encoders write about ten. Each costs a pass over the image, however few bytes it has. */
enum { MAX_SCANS = 100 };
enum { INPUT_BYTES = 1 << 17 };

typedef struct jpeg_decoder {
    decoder base;
    struct jpeg_decompress_struct jpeg;
    jpeg_errors errors;
    struct jpeg_source_mgr input;
    int64_t offset;    /* of the first byte that has not been in the buffer */
    bool ran_out;      /* of bytes, before the marker that ends the image */
    bool is_multiscan; /* progressive, or with a scan for each colour */
    error read_error;  /* of the file itself */
    uint8_t buffer[INPUT_BYTES];
} jpeg_decoder;

static void do_nothing(j_decompress_ptr jpeg)
{
    (void)jpeg;
}

/* At the end of the file this supplies the closing marker, which is all that some files lack. */
static boolean fill_input(j_decompress_ptr jpeg)
{
    static const uint8_t end[] = {MARKER_PREFIX, MARKER_END_OF_IMAGE};
    jpeg_decoder *d = jpeg->client_data;
    const int64_t size = smaller(d->base.file.size - d->offset, INPUT_BYTES);
    if (size <= 0) {
        d->ran_out = true;
        d->input.next_input_byte = end;
        d->input.bytes_in_buffer = sizeof end;
        return TRUE;
    }
    if (!input_file_read(&d->base.file, d->offset, d->buffer, size, &d->read_error))
        ERREXIT(jpeg, JERR_FILE_READ);
    d->offset += size;
    d->input.next_input_byte = d->buffer;
    d->input.bytes_in_buffer = size;
    return TRUE;
}

static void skip_input(j_decompress_ptr jpeg, long count)
{
    jpeg_decoder *d = jpeg->client_data;
    if (count <= 0)
        return;
    const int64_t buffered = smaller(count, (int64_t)d->input.bytes_in_buffer);
    d->input.next_input_byte += buffered;
    d->input.bytes_in_buffer -= buffered;
    d->offset += count - buffered;
}

static bool fail_precision(int bits, error *err)
{
    return fail_read(err, "it is a %d-bit JPEG; imgfilter reads 8-bit ones", bits);
}

static bool explain_failure(jpeg_decoder *d, error *err)
{
    const struct jpeg_error_mgr *manager = &d->errors.manager;
    if (manager->msg_code == JERR_FILE_READ)
        return fail(err, d->read_error.status, "%s", d->read_error.message);
    if (manager->msg_code == JERR_OUT_OF_MEMORY)
        return fail_memory(err);
    if (d->ran_out)
        return fail_truncated(err);
    if (manager->msg_code == JERR_BAD_PRECISION)
        return fail_precision(manager->msg_parm.i[0], err);
    char message[JMSG_LENGTH_MAX];
    manager->format_message((j_common_ptr)&d->jpeg, message);
    return fail_read(err, "the JPEG is %s: %s",
                     manager->msg_code == JERR_SOF_UNSUPPORTED ? "of a rare kind" : "damaged",
                     message);
}

/* Counts from the first scan, whose data starts at `offset`, and stops past the limit. */
static bool count_scans(const input_file *file, int64_t offset, int *scans, error *err)
{
    enum { MARKER_AND_LENGTH = 4 };
    uint8_t buffer[1 << 16];
    *scans = 1;
    while (offset + MARKER_AND_LENGTH <= file->size) {
        const int64_t size = smaller(file->size - offset, sizeof buffer);
        if (!input_file_read(file, offset, buffer, size, err))
            return false;
        int64_t at = 0;
        while (at + MARKER_AND_LENGTH <= size) {
            const int marker = buffer[at] == MARKER_PREFIX ? buffer[at + 1] : 0;
            *scans += marker == MARKER_START_OF_SCAN;
            if (marker == MARKER_END_OF_IMAGE || *scans > MAX_SCANS)
                return true;
            const bool has_length =
                marker >= MARKER_BASELINE_FRAME && marker != MARKER_PREFIX &&
                (marker < MARKER_FIRST_RESTART || marker > MARKER_START_OF_IMAGE);
            at += has_length ? 2 + load_be(buffer + at + 2, 2) : 1;
        }
        offset += at;
    }
    return true;
}

static bool check_limits(jpeg_decoder *d, error *err)
{
    const struct jpeg_decompress_struct *jpeg = &d->jpeg;
    const int64_t data_start = d->offset - (int64_t)d->input.bytes_in_buffer;
    int scans = 1;
    if (d->is_multiscan && !count_scans(&d->base.file, data_start, &scans, err))
        return false;
    if (scans > MAX_SCANS)
        return fail_read(err, "the JPEG has more than %d scans, which no encoder needs", MAX_SCANS);

    /* Huffman coding spends at least a bit on each block; arithmetic coding has no such floor. */
    double blocks = 0;
    for (int i = 0; i < jpeg->num_components && !jpeg->arith_code; i++)
        blocks += (double)jpeg->comp_info[i].width_in_blocks * jpeg->comp_info[i].height_in_blocks;
    return decoder_check_data(&d->base, blocks / 8, d->base.file.size - data_start, err);
}

static bool read_metadata(jpeg_decoder *d, image_info *info, error *err)
{
    struct jpeg_decompress_struct *jpeg = &d->jpeg;
    const size_t prefix = sizeof EXIF_PREFIX;
    for (jpeg_saved_marker_ptr m = jpeg->marker_list; m && !info->exif.data; m = m->next)
        if (m->marker == MARKER_EXIF && m->data_length > prefix &&
            memcmp(m->data, EXIF_PREFIX, prefix - 1) == 0 &&
            !decoder_keep(&d->base, &info->exif, m->data + prefix, m->data_length - prefix, err))
            return false;
    d->base.orientation = exif_orientation(info->exif);

    const double per_inch = jpeg->density_unit == DENSITY_PER_INCH         ? 1
                            : jpeg->density_unit == DENSITY_PER_CENTIMETRE ? 2.54
                                                                           : 0;
    info->shape.x_dpi = jpeg->Y_density ? jpeg->X_density * per_inch : 0;
    info->shape.y_dpi = jpeg->X_density ? jpeg->Y_density * per_inch : 0;
    if (info->shape.x_dpi == 0)
        exif_read_resolution(info->exif, &info->shape);

    JOCTET *profile;
    unsigned size;
    if (!jpeg_read_icc_profile(jpeg, &profile, &size))
        return true;
    const bool kept = decoder_keep(&d->base, &info->icc_profile, profile, size, err);
    free(profile);
    return kept;
}

static bool read_header(jpeg_decoder *d, error *err)
{
    struct jpeg_decompress_struct *jpeg = &d->jpeg;
    jpeg_create_decompress(jpeg);
    jpeg->src = &d->input;
    jpeg_save_markers(jpeg, MARKER_EXIF, UINT16_MAX);
    jpeg_save_markers(jpeg, MARKER_ICC_PROFILE, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    if (d->ran_out)
        return fail_truncated(err);
    if (jpeg->data_precision != 8)
        return fail_precision(jpeg->data_precision, err);
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return fail_read(err, "the JPEG has %d components, so it is not gray, RGB or CMYK",
                         jpeg->num_components);
    if (!decoder_check_size(&d->base, jpeg->image_width, jpeg->image_height, err))
        return false;

    d->is_multiscan = jpeg_has_multiple_scans(jpeg);
    image_info *info = &d->base.source.info;
    *info = image_info_make(IMF_U8, (int32_t)jpeg->image_width, (int32_t)jpeg->image_height,
                            jpeg->num_components == 1 ? 1 : 3);
    return check_limits(d, err) && read_metadata(d, info, err);
}

static bool open_jpeg(decoder *base, error *err)
{
    jpeg_decoder *d = (jpeg_decoder *)base;
    d->input = (struct jpeg_source_mgr){.init_source = do_nothing,
                                        .fill_input_buffer = fill_input,
                                        .skip_input_data = skip_input,
                                        .resync_to_restart = jpeg_resync_to_restart,
                                        .term_source = do_nothing};
    d->jpeg.err = jpeg_errors_init(&d->errors);
    d->jpeg.client_data = d;
    if (setjmp(d->errors.escape))
        return explain_failure(d, err);
    return read_header(d, err);
}

/* Whether a file without its closing marker is known to lack nothing else. Huffman decoding
 * fails by itself within a scan, which leaves whole scans to account for. */
static bool is_provably_whole(const jpeg_decoder *d)
{
    const struct jpeg_decompress_struct *jpeg = &d->jpeg;
    if (jpeg->arith_code)
        return false;
    if (!jpeg->progressive_mode)
        return !d->is_multiscan;
    for (int component = 0; component < jpeg->num_components; component++)
        for (int i = 0; i < DCTSIZE2; i++)
            if (jpeg->coef_bits[component][i] != 0)
                return false;
    return true;
}

static void read_rows(struct jpeg_decompress_struct *jpeg, const slice *into)
{
    enum { ROWS_AT_ONCE = 4 };
    const bool is_cmyk = jpeg->out_color_space == JCS_CMYK;
    const pixel_layout layout = {.model = is_cmyk ? MODEL_CMYK : MODEL_DIRECT,
                                 .bits = 8,
                                 .samples = jpeg->num_components,
                                 .inverted = is_cmyk && jpeg->saw_Adobe_marker};
    jpeg_start_decompress(jpeg);
    JSAMPARRAY rows = jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE,
                                              jpeg->output_width * layout.samples, ROWS_AT_ONCE);
    for (int32_t y = 0; y < into->colors.height;) {
        const JDIMENSION count = jpeg_read_scanlines(jpeg, rows, ROWS_AT_ONCE);
        for (JDIMENSION i = 0; i < count; i++)
            unpack_row(&layout, rows[i], into, 0, y++, into->colors.width);
    }
}

static bool read_jpeg(decoder *base, int32_t index, const slice *into, error *err)
{
    (void)index;
    jpeg_decoder *d = (jpeg_decoder *)base;
    if (setjmp(d->errors.escape))
        return explain_failure(d, err);
    read_rows(&d->jpeg, into);
    const bool is_whole = !d->ran_out || is_provably_whole(d);
    jpeg_abort_decompress(&d->jpeg);
    return is_whole || fail_truncated(err);
}

static void release_jpeg(decoder *base)
{
    jpeg_destroy_decompress(&((jpeg_decoder *)base)->jpeg);
}

const decoder_class jpeg_decoder_class = {
    .size = sizeof(jpeg_decoder), .open = open_jpeg, .read = read_jpeg, .release = release_jpeg};
