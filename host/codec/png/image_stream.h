/* The zlib stream of a PNG's rows, with every checksum checked. Where a speculation has
 * inflated a stretch, the stream inflates it too until the two agree, and then copies the rest. */
#ifndef CODEC_PNG_IMAGE_STREAM_H
#define CODEC_PNG_IMAGE_STREAM_H

#include "codec/png/chunks.h"
#include "codec/png/speculation.h"

typedef struct image_stream {
    const input_file *file;
    int64_t first_chunk;
    uint32_t checksum;
    inflater *inflater; /* its own, or that of the last speculation that was right */
    inflater own;

    int speculation_count, next_speculation;
    bool is_comparing;
    size_t position, agreed; /* bytes: into that speculation's output, and in agreement */
    speculation speculations[];
} image_stream;

/* Returns how many speculations are worth running, if this many threads are free for them. */
int image_stream_speculations(const chunk_survey *survey, int free_threads);

/* `size` is what the stream should inflate to. The speculations share it evenly with the stream. */
image_stream *image_stream_open(const input_file *file, const chunk_survey *survey, size_t size,
                                int speculation_count, error *err);
void image_stream_close(image_stream *s);

/* Runs a speculation, on any thread, while the stream is being read. None has to run. */
void image_stream_speculate(image_stream *s, int number);

/* All `size` bytes, or a failure. */
bool image_stream_read(image_stream *s, uint8_t *into, size_t size, error *err);

/* Reaches the last checksums, past any data beyond what was read. */
bool image_stream_finish(image_stream *s, error *err);

#endif
