/* Inflates the zlib stream that runs through a PNG's IDAT chunks, checking every checksum. */
#ifndef CODEC_PNG_IMAGE_STREAM_H
#define CODEC_PNG_IMAGE_STREAM_H

#include "codec/input_file.h"

#include <isa-l/igzip_lib.h>

typedef struct image_stream {
    const input_file *file;
    int64_t offset;
    uint32_t chunk_left, crc; /* of the chunk being read */
    bool ended;
    struct inflate_state inflater;
    uint8_t input[1 << 17];
} image_stream;

bool image_stream_start(image_stream *s, const input_file *file, int64_t first_chunk, error *err);

/* All `size` bytes, or a failure. */
bool image_stream_read(image_stream *s, uint8_t *into, size_t size, error *err);

/* Reaches the last checksums, past any data beyond what was read. */
bool image_stream_finish(image_stream *s, error *err);

#endif
