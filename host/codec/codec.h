/* Opens image files of any format as sources, and creates them as sinks. */
#ifndef CODEC_CODEC_H
#define CODEC_CODEC_H

#include "codec/read_options.h"
#include "codec/write_options.h"
#include "image/stream.h"

/* Reads a file's header, and no pixels. "-" is standard input. `path` must outlast the source.
 * `format`, which may be NULL, receives what the content is. */
image_source *codec_open(const char *path, const read_options *options, file_format *format,
                         error *err);

/* Refuses, with IMF_ERR_USAGE and the step or format that would work, an image that the format
 * cannot hold. Otherwise starts the file. A TIFF named like a.ome.tif is an OME-TIFF. `path`, and
 * what `info` points to, must outlast the sink. */
image_sink *codec_create(const char *path, const image_info *info, const write_options *options,
                         error *err);

/* Whether an image is a stack, or has float or signed samples, which only a TIFF can hold. */
bool codec_needs_tiff(const imf_image *shape);

/* An estimate of the sink's `device_saving_ns`, from before there is a sink. */
double codec_write_saving_ns(const image_info *info, const write_options *options);

#endif
