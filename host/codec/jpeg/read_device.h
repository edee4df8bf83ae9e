/* Decodes a baseline JPEG with the kernels of kernels/codec/jpeg_read.h. */
#ifndef CODEC_JPEG_READ_DEVICE_H
#define CODEC_JPEG_READ_DEVICE_H

#include "codec/jpeg/decompressor.h"
#include "image/stream.h"

/* In both functions, `opened` has read the header and no more, and stays as it is. */

/* The time on one core that libjpeg would take; 0 for a file that the kernels do not decode. */
double jpeg_device_saving_ns(const decompressor *opened);

/* `into` is upright. */
codec_outcome jpeg_read_on_device(const decompressor *opened, int orientation, const slice *into,
                                  const codec_device *on, error *err);

#endif
