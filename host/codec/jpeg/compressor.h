/* Sets up libjpeg-turbo to write a band of an image as a JPEG of its own. */
#ifndef CODEC_JPEG_COMPRESSOR_H
#define CODEC_JPEG_COMPRESSOR_H

#include "codec/bands.h"
#include "codec/encoder.h"
#include "codec/jpeg/errors.h"

/* The rows of each band, which is one restart interval of the file. */
int32_t compressor_band_height(const encoder *e);

/* May be left by a jump, if libjpeg-turbo fails. */
typedef void compressor_fn(j_compress_ptr jpeg, const band *b, void *context);

/* Starts a JPEG of the band's rows, with the metadata if it is the first band, and calls `go_on`.
 * What libjpeg-turbo has written by then is left in the band. On failure errno has the cause. */
bool compressor_run(const encoder *e, band *b, compressor_fn *go_on, void *context);

#endif
