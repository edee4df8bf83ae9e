/* The chunks that a PNG file is made of. */
#ifndef CODEC_PNG_CHUNKS_H
#define CODEC_PNG_CHUNKS_H

#include "codec/encoder.h"
#include "codec/input_file.h"

enum { SIGNATURE_SIZE = 8, CHUNK_HEAD_SIZE = 8, CHUNK_CRC_SIZE = 4 };

/* A head is the size of the data, then the type. */
bool chunk_is(const uint8_t head[CHUNK_HEAD_SIZE], const char *type);

/* Of a chunk's type and data, continued from `crc`, which starts at 0. */
uint32_t chunk_crc(uint32_t crc, const void *bytes, size_t size);

bool chunk_write(encoder *e, const char *type, const void *data, size_t size);

/* Writes one chunk whose data is the parts, end to end. */
bool chunk_write_parts(encoder *e, const char *type, const blob *parts, int count);

/* The first chunk of this type, with its head and CRC, among whole chunks; empty if none. */
blob chunk_find(blob chunks, const char *type);

/* What a walk over a file's chunks finds. Those with a wrong CRC are passed over. */
typedef struct chunk_survey {
    int64_t first_image_chunk; /* an offset in the file; 0 if there is none */
    int64_t image_bytes;       /* of compressed pixels */
    blob exif;                 /* which some programs put after the pixels */
    blob color_chunks;
} chunk_survey;

bool chunks_survey(const input_file *file, arena *memory, chunk_survey *survey, error *err);

#endif
