/* Inflates the raw Deflate data that runs through a PNG's IDAT chunks, and checks their CRCs. */
#ifndef CODEC_PNG_INFLATER_H
#define CODEC_PNG_INFLATER_H

#include "codec/input_file.h"

#include <isa-l/igzip_lib.h>

/* Every inflater of a file refills its input at the same offsets. */
typedef struct inflater {
    const input_file *file;
    int64_t offset;           /* of the first byte that has not been in the input */
    uint32_t chunk_left, crc; /* of the chunk being read */
    bool has_no_more_chunks;
    bool is_drained; /* all that the input so far inflates to has come out */
    struct inflate_state state;
    uint8_t input[1 << 17];
} inflater;

bool inflater_start(inflater *f, const input_file *file, int64_t first_chunk, error *err);

/* Replaces the input with the next, which past the last chunk is none. */
bool inflater_refill(inflater *f, error *err);

/* Stops when it has made `size` bytes, is drained or is finished. Refills first, if drained. */
bool inflater_run(inflater *f, uint8_t *into, size_t size, size_t *made, error *err);

/* Copies out input that has not been inflated. It takes less than `size` only at the end. */
bool inflater_take_input(inflater *f, uint8_t *into, size_t size, size_t *taken, error *err);

/* A big-endian number that stands before or after the Deflate data. */
bool inflater_take_number(inflater *f, int bytes, uint32_t *number, error *err);

static inline bool inflater_is_finished(const inflater *f)
{
    return f->state.block_state == ISAL_BLOCK_FINISH;
}

#endif
