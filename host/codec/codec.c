#include "codec/codec.h"

#include "base/paths.h"
#include "codec/decoder.h"
#include "codec/encoder.h"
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

image_source *codec_open(const char *path, const read_options *options, file_format *format,
                         error *err)
{
    const char *name = path_is_dash(path) ? "standard input" : path;
    input_file file;
    const file_format content = input_file_open(&file, path, err)
                                    ? signature_identify((blob){file.head, file.head_size}, err)
                                    : FORMAT_NONE;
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

image_sink *codec_create(const char *path, const image_info *info, const write_options *options,
                         error *err)
{
    const encoder_class *class = formats[options->format].encoder;
    if (class)
        return encoder_create(class, path, info, options, err);
    error_set(err, IMF_ERR_USAGE, "%s: an image is written as .png, .jpg or .tif", path);
    return NULL;
}
