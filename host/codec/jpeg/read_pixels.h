/* Decodes a JPEG's rows, on several threads if the pool has them to spare. */
#ifndef CODEC_JPEG_READ_PIXELS_H
#define CODEC_JPEG_READ_PIXELS_H

#include "codec/jpeg/decompressor.h"
#include "image/stream.h"

/* `opened` has read the header and no more. */
bool read_jpeg_pixels(decompressor *opened, const slice *into, error *err);

#endif
