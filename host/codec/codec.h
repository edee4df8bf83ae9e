/* Image files. */
#ifndef CODEC_CODEC_H
#define CODEC_CODEC_H

#include "base/output_file.h"
#include "codec/read_options.h"
#include "image/stream.h"

typedef enum file_format {
    FORMAT_NONE,
    FORMAT_PNG,
    FORMAT_JPEG,
    FORMAT_TIFF,
    FORMAT_CSV,
    FORMAT_ROI_SET,
} file_format;

/* "png", "jpeg", "tiff", "csv" or "zip"; and the usual extension, without its dot. */
const char *format_name(file_format format);
const char *format_extension(file_format format);
/* From a name or extension in any case, or from a path's extension; else FORMAT_NONE. */
file_format format_from_name(const char *name);
file_format format_from_path(const char *path);

/* The format that an input's name suggests. Instruments and BigTIFF writers have extensions of
 * their own for TIFF, such as .lsm and .btf, which we read but never write. */
file_format format_from_input_path(const char *path);
/* Whether a name is that of an image in a format that we do not read, such as .czi. */
bool has_foreign_image_extension(const char *path);
/* Whether a path is a Zarr store: a folder that is itself an image, which we do not read. */
bool is_zarr_store(const char *path);

/* Reads a file's header, and no pixels. "-" is standard input. `path` must outlast the source.
 * `format`, which may be NULL, receives what the content is. */
image_source *codec_open(const char *path, const read_options *options, file_format *format,
                         error *err);

typedef enum compression {
    COMPRESSION_DEFAULT,
    COMPRESSION_FAST,
    COMPRESSION_SMALL,
    COMPRESSION_NONE,
} compression;

typedef struct write_options {
    file_format format;
    compression compression;
    int quality; /* of a JPEG; 0 is the default */
    bool strip;
    output_options file;
} write_options;

/* Refuses, with IMF_ERR_USAGE and the step or format that would work, an image that the format
 * cannot hold. Otherwise starts the file. A TIFF named like a.ome.tif is an OME-TIFF. `path`, and
 * what `info` points to, must outlast the sink. */
image_sink *codec_create(const char *path, const image_info *info, const write_options *options,
                         error *err);

/* An estimate of the sink's `device_saving_ns`, from before there is a sink. */
double codec_write_saving_ns(const image_info *info, const write_options *options);

#endif
