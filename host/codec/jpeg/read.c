#include "codec/bytes.h"
#include "codec/decoder.h"
#include "codec/exif.h"
#include "codec/jpeg/markers.h"
#include "codec/jpeg/read_device.h"
#include "codec/jpeg/read_pixels.h"

#include <stdlib.h>
#include <string.h>

/* Encoders write about ten. Each costs a pass over the image, however few bytes it has. */
enum { MAX_SCANS = 100 };

typedef struct jpeg_decoder {
    decoder base;
    decompressor *opened;
} jpeg_decoder;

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
    struct jpeg_decompress_struct *jpeg = &d->opened->jpeg;
    const int64_t data_start = decompressor_position(d->opened);
    int scans = 1;
    if (jpeg_has_multiple_scans(jpeg) && !count_scans(&d->base.file, data_start, &scans, err))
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
    struct jpeg_decompress_struct *jpeg = &d->opened->jpeg;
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

static codec_outcome read_on_device(image_source *source, int32_t index, const slice *into,
                                    const codec_device *on, error *err)
{
    (void)index;
    const jpeg_decoder *d = (jpeg_decoder *)source;
    const codec_outcome outcome =
        jpeg_read_on_device(d->opened, d->base.orientation, into, on, err);
    if (outcome == CODEC_FAILED)
        error_add_context(err, "%s", source->name);
    return outcome;
}

static bool describe_image(jpeg_decoder *d, error *err)
{
    const struct jpeg_decompress_struct *jpeg = &d->opened->jpeg;
    if (jpeg->out_color_space == JCS_UNKNOWN)
        return fail_read(err, "the JPEG has %d components, so it is not gray, RGB or CMYK",
                         jpeg->num_components);
    if (!decoder_check_size(&d->base, jpeg->image_width, jpeg->image_height, err))
        return false;

    image_source *source = &d->base.source;
    source->device_saving_ns = jpeg_device_saving_ns(d->opened);
    if (source->device_saving_ns > 0)
        source->read_on_device = read_on_device;

    image_info *info = &source->info;
    *info = image_info_make(IMF_U8, (int32_t)jpeg->image_width, (int32_t)jpeg->image_height,
                            jpeg->num_components == 1 ? 1 : 3);
    if (!check_limits(d, err))
        return false;
    return read_metadata(d, info, err);
}

static bool open_jpeg(decoder *base, error *err)
{
    jpeg_decoder *d = (jpeg_decoder *)base;
    d->opened = decompressor_open(&base->file, err);
    if (!d->opened)
        return false;
    if (setjmp(d->opened->errors.escape))
        return decompressor_fail(d->opened, err);
    return describe_image(d, err);
}

static bool read_jpeg(decoder *base, int32_t index, const slice *into, error *err)
{
    (void)index;
    jpeg_decoder *d = (jpeg_decoder *)base;
    const bool read = read_jpeg_pixels(d->opened, into, err);
    /* A progressive file's coefficients are larger than its pixels. */
    jpeg_abort_decompress(&d->opened->jpeg);
    return read;
}

static void release_jpeg(decoder *base)
{
    decompressor_close(((jpeg_decoder *)base)->opened);
}

const decoder_class jpeg_decoder_class = {
    .size = sizeof(jpeg_decoder), .open = open_jpeg, .read = read_jpeg, .release = release_jpeg};
