#include "codec/jpeg/decompressor.h"

#include "codec/bytes.h"
#include "codec/jpeg/markers.h"

#include <stdlib.h>

static void do_nothing(j_decompress_ptr jpeg)
{
    (void)jpeg;
}

/* At the end of the file this supplies the closing marker, which is all that some files lack. */
static boolean fill_input(j_decompress_ptr jpeg)
{
    static const uint8_t end[] = {MARKER_PREFIX, MARKER_END_OF_IMAGE};
    decompressor *d = jpeg->client_data;
    const int64_t size = smaller(d->file->size - d->offset, sizeof d->buffer);
    if (size <= 0) {
        d->ran_out = true;
        d->input.next_input_byte = end;
        d->input.bytes_in_buffer = sizeof end;
        return TRUE;
    }
    if (!input_file_read(d->file, d->offset, d->buffer, size, &d->read_error))
        ERREXIT(jpeg, JERR_FILE_READ);
    d->offset += size;
    d->input.next_input_byte = d->buffer;
    d->input.bytes_in_buffer = size;
    return TRUE;
}

static void skip_input(j_decompress_ptr jpeg, long count)
{
    decompressor *d = jpeg->client_data;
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

/* What the standard allows and libjpeg does not decode. */
static bool is_unsupported(int code)
{
    return code == JERR_SOF_UNSUPPORTED || code == JERR_IMAGE_TOO_BIG || code == JERR_EMPTY_IMAGE ||
           code == JERR_FRACT_SAMPLE_NOTIMPL || code == JERR_CONVERSION_NOTIMPL ||
           code == JERR_NOT_COMPILED;
}

bool decompressor_fail(decompressor *d, error *err)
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
                     is_unsupported(manager->msg_code) ? "of a kind that imgfilter does not read"
                                                       : "damaged",
                     message);
}

static bool read_header(decompressor *d, error *err)
{
    struct jpeg_decompress_struct *jpeg = &d->jpeg;
    if (setjmp(d->errors.escape))
        return decompressor_fail(d, err);
    jpeg_create_decompress(jpeg);
    jpeg->src = &d->input;
    jpeg_save_markers(jpeg, MARKER_EXIF, UINT16_MAX);
    jpeg_save_markers(jpeg, MARKER_ICC_PROFILE, UINT16_MAX);
    jpeg_read_header(jpeg, TRUE);
    if (d->ran_out)
        return fail_truncated(err);
    if (jpeg->data_precision == 8)
        return true;
    return fail_precision(jpeg->data_precision, err);
}

decompressor *decompressor_open(const input_file *file, error *err)
{
    decompressor *d = calloc(1, sizeof *d);
    if (!d) {
        (void)fail_memory(err);
        return NULL;
    }
    d->file = file;
    d->input = (struct jpeg_source_mgr){.init_source = do_nothing,
                                        .fill_input_buffer = fill_input,
                                        .skip_input_data = skip_input,
                                        .resync_to_restart = jpeg_resync_to_restart,
                                        .term_source = do_nothing};
    d->jpeg.err = jpeg_errors_init(&d->errors);
    d->jpeg.client_data = d;
    if (read_header(d, err))
        return d;
    decompressor_close(d);
    return NULL;
}

void decompressor_close(decompressor *d)
{
    if (d)
        jpeg_destroy_decompress(&d->jpeg);
    free(d);
}
