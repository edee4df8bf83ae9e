/* The two launches of prefix_sum.h, with nothing else to do. */
#include "prefix_sum.h"

IMF_TUNED_KERNEL(sum_within_chunks, OVER_CHUNKS, (uint32_t *, words), (int, count),
                 (uint32_t *, totals))
{
    for (int chunk = tile.x0; chunk < tile.x1; chunk++)
        sum_within_chunk(words, chunk, count, totals);
}

IMF_TUNED_KERNEL(add_earlier_chunks, OVER_CHUNKS, (uint32_t *, words), (int, count),
                 (const uint32_t *, totals))
{
    BLOCK_SHARED uint32_t starts[MOST_CHUNKS];
    find_chunk_starts(totals, count, starts);
    for (int chunk = tile.x0; chunk < tile.x1; chunk++) {
        const word_span span = words_of_chunk(chunk, count);
        const uint32_t start = starts[chunk];
        FOR_BLOCK (i, span.length)
            words[span.first + i] += start;
    }
}
