/* Decodes the pixels of a PNG that is not interlaced, with ISA-L in place of zlib. */
#ifndef CODEC_PNG_READ_FAST_H
#define CODEC_PNG_READ_FAST_H

#include "codec/input_file.h"
#include "codec/pixels/unpack.h"

/* One thread inflates and, if the pool has one to spare, a second unfilters behind it. */
bool read_png_fast(const input_file *file, int64_t first_image_chunk, const pixel_layout *layout,
                   const slice *into, error *err);

#endif
