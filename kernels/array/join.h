/* Interleaves the planes of 8-bit RGB into an array. The extent is pixels by rows by slices. */
#ifndef ARRAY_JOIN_H
#define ARRAY_JOIN_H

#include "array/part.h"

#include <imgfilter/kernel.h>

enum { JOIN_LANES = 32, JOIN_PIXELS = JOIN_LANES * CHUNK_BYTES, JOIN_ROWS = 4 };

#define ARRAY_WRITE_RGB8                                                                           \
    array_write_rgb8, IMF_BLOCK(JOIN_LANES, JOIN_ROWS), IMF_TILE(JOIN_PIXELS, JOIN_ROWS),          \
        (array_part, to), (imf_src_u8, src)

#endif
