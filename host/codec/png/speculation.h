/* Speculative inflating: a stretch of a PNG's data is inflated before what precedes it is known.
 *
 * A speculation looks for the start of a Deflate block, and goes on from there as if all earlier
 * bytes were 0. What it copies from those is wrong, and so are copies of that, but in a photograph
 * they die out within a megabyte or two. Once a window's worth of its output is right, all the rest
 * is.
 */
#ifndef CODEC_PNG_SPECULATION_H
#define CODEC_PNG_SPECULATION_H

#include "codec/png/inflater.h"

#include <pthread.h>

typedef struct speculation {
    int64_t start, stop; /* offsets in the file */
    size_t capacity;     /* the most that it inflates */
    pthread_mutex_t lock;
    bool is_cancelled;

    /* Its output starts where an inflater is drained at this offset with these bits left over. */
    int64_t first_offset;
    int32_t first_bits;
    uint8_t *output;   /* from malloc */
    size_t size;       /* 0 if it failed, in whatever way */
    inflater inflater; /* where the output ends */
} speculation;

void speculation_run(speculation *s, const input_file *file, int64_t first_chunk);

/* Waits for the speculation if it has started, and keeps it from starting otherwise. */
void speculation_join(speculation *s);

#endif
