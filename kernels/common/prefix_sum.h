/* Running sums of an array of words, in two launches with a block for each chunk of the array.
 *
 * The first launch sums within each chunk, and notes the chunks' totals. Those are so few that each
 * block of the second adds them up for itself. The kernel that makes the words may be the first
 * launch, and the kernel that uses the sums the second. */
#ifndef KERNELS_COMMON_PREFIX_SUM_H
#define KERNELS_COMMON_PREFIX_SUM_H

#include "warp.h"

enum { LEAST_CHUNK_SHIFT = 10, MOST_CHUNKS = 1024 };

/* The shape of a tuned kernel whose items are chunks. */
#define OVER_CHUNKS IMF_BLOCK(1 << LEAST_CHUNK_SHIFT, 1), IMF_TILE(1, 1)

/* Word i of `count` is in chunk i >> chunk_shift(count). */
IMF_FN int chunk_shift(int count)
{
    int shift = LEAST_CHUNK_SHIFT;
    while ((count - 1) >> shift >= MOST_CHUNKS)
        shift++;
    return shift;
}

IMF_FN int chunk_count(int count)
{
    return ((count - 1) >> chunk_shift(count)) + 1;
}

typedef struct word_span {
    int first, length;
} word_span;

IMF_FN word_span words_of_chunk(int chunk, int count)
{
    const int shift = chunk_shift(count), first = chunk << shift;
    const word_span span = {first, imf_min(1 << shift, count - first)};
    return span;
}

/* Ends the first launch's work on a chunk. */
IMF_FN void sum_within_chunk(uint32_t *words, int chunk, int count, uint32_t *totals)
{
    const word_span span = words_of_chunk(chunk, count);
    const uint32_t total = block_prefix_sums(words + span.first, span.length);
    if (THREAD_INDEX == 0)
        totals[chunk] = total;
}

/* Begins the second launch. `starts` is the block's own, and gets the sum before each chunk. */
IMF_FN void find_chunk_starts(const uint32_t *totals, int count, uint32_t starts[MOST_CHUNKS])
{
    const int chunks = chunk_count(count);
    FOR_BLOCK (chunk, chunks)
        starts[chunk] = totals[chunk];
    block_prefix_sums(starts, chunks);
}

#endif
