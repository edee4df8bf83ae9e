/* Running sums of an array of words, a chunk at a time. */
#ifndef KERNELS_COMMON_PREFIX_SUM_H
#define KERNELS_COMMON_PREFIX_SUM_H

#include <imgfilter/kernel.h>

enum { PREFIX_SUM_CHUNK = 1024 };

/* Over values: each becomes the sum of those before it in its chunk. */
#define SUM_WITHIN_CHUNKS                                                                          \
    sum_within_chunks, IMF_BLOCK(PREFIX_SUM_CHUNK, 1), IMF_TILE(PREFIX_SUM_CHUNK, 1),              \
        (uint32_t *, values), (uint32_t *, totals)

#endif
