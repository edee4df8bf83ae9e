/* One pass of a stable radix sort of 64-bit items, by the byte that begins at bit `shift`.
 *
 * The items are cut into chunks, and both kernels are launched over those, with a warp to each.
 * `places` has a row for each value of the byte and a column for each chunk. count_chunk_digits
 * fills it with counts, a prefix sum turns those into places, and scatter_by_digit moves the items
 * there. */
#ifndef KERNELS_COMMON_RADIX_SORT_H
#define KERNELS_COMMON_RADIX_SORT_H

#include "warp.h"

enum { RADIX_BITS = 8, RADIX = 1 << RADIX_BITS };

typedef struct radix_pass {
    int32_t count, chunk_length, chunks, shift;
} radix_pass;

#define COUNT_CHUNK_DIGITS                                                                         \
    count_chunk_digits, IMF_BLOCK(GPU_WARP_SIZE, 1), IMF_TILE(1, 1), (const uint64_t *, items),    \
        (radix_pass, pass), (uint32_t *, places)

#define SCATTER_BY_DIGIT                                                                           \
    scatter_by_digit, IMF_BLOCK(GPU_WARP_SIZE, 1), IMF_TILE(1, 1), (const uint64_t *, items),      \
        (radix_pass, pass), (const uint32_t *, places), (uint64_t *, sorted)

#endif
