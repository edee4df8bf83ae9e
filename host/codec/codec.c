#include "codec/codec.h"

#include "base/paths.h"
#include "codec/decoder.h"
#include "codec/encoder.h"
#include "codec/roi/write_set.h"
#include "codec/signature.h"

#include <string.h>
#include <strings.h>

static const struct {
    const decoder_class *decoder;
    const encoder_class *encoder;
} classes[] = {
    [FORMAT_NONE] = {NULL, NULL},
    [FORMAT_PNG] = {&png_decoder_class, &png_encoder_class},
    [FORMAT_JPEG] = {&jpeg_decoder_class, &jpeg_encoder_class},
    [FORMAT_TIFF] = {&tiff_decoder_class, &tiff_encoder_class},
    [FORMAT_CSV] = {NULL, NULL},
    [FORMAT_ROI_SET] = {NULL, NULL},
};

/* FORMAT_NONE on failure. Close the file in any case. */
static file_format open_and_identify(input_file *file, const char *path, error *err)
{
    if (input_file_open(file, path, err))
        return signature_identify((blob){file->head, file->head_size}, err);
    if (is_zarr_store(path))
        error_set(err, IMF_ERR_READ,
                  "it is an OME-Zarr or other Zarr store; convert it to OME-TIFF with raw2ometiff, "
                  "Fiji or Python's tifffile");
    return FORMAT_NONE;
}

image_source *codec_open(const char *path, const read_options *options, file_format *format,
                         error *err)
{
    const char *name = path_is_dash(path) ? "standard input" : path;
    input_file file;
    const file_format content = open_and_identify(&file, path, err);
    if (format)
        *format = content;

    image_source *source = NULL;
    if (content != FORMAT_NONE && input_file_make_seekable(&file, err))
        source = decoder_open(classes[content].decoder, file, name, options, err);
    else
        input_file_close(&file);
    if (!source)
        error_add_context(err, "%s", name);
    return source;
}

image_sink *codec_create(const char *path, const image_info *info, const write_options *options,
                         error *err)
{
    if (options->format == FORMAT_ROI_SET)
        return roi_set_create(path, info, &options->file, err);
    const encoder_class *class = classes[options->format].encoder;
    if (options->format == FORMAT_TIFF && has_ome_extension(path))
        class = &ome_tiff_encoder_class;
    if (class)
        return encoder_create(class, path, info, options, err);
    error_set(err, IMF_ERR_USAGE, "%s: an image is written as .png, .jpg or .tif", path);
    return NULL;
}

bool codec_needs_tiff(const imf_image *shape)
{
    return imf_slice_count(shape) > 1 || shape->type == IMF_F32 || image_is_signed(shape);
}

double codec_write_saving_ns(const image_info *info, const write_options *options)
{
    const encoder_class *class = classes[options->format].encoder;
    return class ? encoder_device_saving_ns(class, info, options) : 0;
}
