/* Decodes the pixels of a PNG that is not interlaced, with ISA-L in place of zlib. */
#ifndef CODEC_PNG_READ_FAST_H
#define CODEC_PNG_READ_FAST_H

#include "codec/pixels/unpack.h"
#include "codec/png/chunks.h"

bool read_png_fast(const input_file *file, const chunk_survey *survey, const pixel_layout *layout,
                   const slice *into, error *err);

#endif
