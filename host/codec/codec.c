#include "codec/codec.h"

#include "base/paths.h"
#include "codec/decoder.h"
#include "codec/encoder.h"
#include "codec/roi/write_set.h"
#include "codec/signature.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *name, *extension;
    const decoder_class *decoder;
    const encoder_class *encoder;
} formats[] = {
    [FORMAT_NONE] = {"", "", NULL, NULL},
    [FORMAT_PNG] = {"png", "png", &png_decoder_class, &png_encoder_class},
    [FORMAT_JPEG] = {"jpeg", "jpg", &jpeg_decoder_class, &jpeg_encoder_class},
    [FORMAT_TIFF] = {"tiff", "tif", &tiff_decoder_class, &tiff_encoder_class},
    [FORMAT_CSV] = {"csv", "csv", NULL, NULL},
    [FORMAT_ROI_SET] = {"zip", "zip", NULL, NULL},
};

const char *format_name(file_format format)
{
    return formats[format].name;
}

const char *format_extension(file_format format)
{
    return formats[format].extension;
}

file_format format_from_name(const char *name)
{
    for (file_format f = 0; f < COUNT_OF(formats); f++)
        if (strcasecmp(name, formats[f].name) == 0 || strcasecmp(name, formats[f].extension) == 0)
            return f;
    return FORMAT_NONE;
}

file_format format_from_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot ? format_from_name(dot + 1) : FORMAT_NONE;
}

static bool has_extension_among(const char *path, const char *const *extensions, size_t count)
{
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < count; i++)
        if (strcasecmp(dot + 1, extensions[i]) == 0)
            return true;
    return false;
}

file_format format_from_input_path(const char *path)
{
    static const char *const tiffs[] = {"btf", "tf2", "tf8", "stk", "lsm", "svs", "qptiff"};
    if (has_extension_among(path, tiffs, COUNT_OF(tiffs)))
        return FORMAT_TIFF;
    const file_format format = format_from_path(path);
    return format == FORMAT_ROI_SET ? FORMAT_NONE : format;
}

bool has_foreign_image_extension(const char *path)
{
    static const char *const extensions[] = {
        "czi",  "nd2",  "lif",  "zarr", "lof", "oib",  "oif",  "oir",  "vsi",  "zvi", "ims",
        "ics",  "dv",   "ndpi", "scn",  "bif", "mrxs", "mrc",  "dm3",  "dm4",  "dcm", "nii",
        "nrrd", "fits", "flex", "gif",  "bmp", "webp", "heic", "heif", "avif", "jxl", "jp2",
        "psd",  "exr",  "pbm",  "pgm",  "ppm", "tga",  "dng",  "cr2",  "cr3",  "nef", "arw"};
    return has_extension_among(path, extensions, COUNT_OF(extensions));
}

bool is_zarr_store(const char *path)
{
    static const char *const markers[] = {".zgroup", ".zarray", ".zattrs", "zarr.json"};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return false;
    for (size_t i = 0; i < COUNT_OF(markers); i++) {
        path_text marker;
        snprintf(marker.text, sizeof marker.text, "%s/%s", path, markers[i]);
        if (stat(marker.text, &status) == 0)
            return true;
    }
    const path_text tidy = path_tidy(path);
    return has_extension_among(tidy.text, (const char *[]){"zarr"}, 1);
}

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
        source = decoder_open(formats[content].decoder, file, name, options, err);
    else
        input_file_close(&file);
    if (!source)
        error_add_context(err, "%s", name);
    return source;
}

static bool has_ome_name(const char *path)
{
    static const char infix[] = ".ome";
    const char *leaf = path_leaf(path), *dot = strrchr(leaf, '.');
    const ptrdiff_t length = sizeof infix - 1;
    return dot && dot - leaf >= length && strncasecmp(dot - length, infix, length) == 0;
}

image_sink *codec_create(const char *path, const image_info *info, const write_options *options,
                         error *err)
{
    if (options->format == FORMAT_ROI_SET)
        return roi_set_create(path, info, &options->file, err);
    const encoder_class *class = formats[options->format].encoder;
    if (options->format == FORMAT_TIFF && has_ome_name(path))
        class = &ome_tiff_encoder_class;
    if (class)
        return encoder_create(class, path, info, options, err);
    error_set(err, IMF_ERR_USAGE, "%s: an image is written as .png, .jpg or .tif", path);
    return NULL;
}

double codec_write_saving_ns(const image_info *info, const write_options *options)
{
    const encoder_class *class = formats[options->format].encoder;
    return class ? encoder_device_saving_ns(class, info, options) : 0;
}
