/* Writes all of a PNG that comes before its pixels. */
#ifndef CODEC_PNG_HEADER_H
#define CODEC_PNG_HEADER_H

#include "codec/encoder.h"

/* The most data that we put in one IDAT chunk. */
enum { MAX_IMAGE_CHUNK_SIZE = 1 << 22 };

/* Pixels are indexes of `index_bits` into the palette in `facts`, or samples if that is 0.
 * On failure errno has the cause. */
bool header_write(encoder *e, const slice_facts *facts, int index_bits);

#endif
