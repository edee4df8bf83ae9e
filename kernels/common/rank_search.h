/* Finds the samples of two ranks in each of many planes, with no help from the host.
 *
 * The samples' keys are found a byte at a time, from the highest. In each pass count_digits counts
 * the next byte of the keys that begin as those sought do, and choose_digits appends the byte whose
 * count takes in the rank. */
#ifndef KERNELS_COMMON_RANK_SEARCH_H
#define KERNELS_COMMON_RANK_SEARCH_H

#include "samples.h"
#include "sort_keys.h"

enum { DIGIT_BITS = 8, DIGITS = 1 << DIGIT_BITS };

/* A pass has a count for each digit of each of the two keys. If they agree so far, the first's
 * counts serve both. */
enum { DIGIT_BINS = 2 * DIGITS, NO_DIGIT_BIN = DIGIT_BINS };

typedef struct rank_search {
    uint64_t ranks[2];    /* among the keys that begin with the prefix, from 0 */
    uint32_t prefixes[2]; /* the digits found so far */
} rank_search;

/* Plane z has searches[z], and DIGIT_BINS of `counts` that start at 0. `shift` is the bits below
 * the digit. Only finite samples count, and if `masked` only those where `mask` is not 0. */
#define COUNT_DIGITS                                                                               \
    count_digits, IMF_BLOCK(32, 8), IMF_TILE(512, 64), (imf_src, src), (imf_src_u8, mask),         \
        (int, masked), (const rank_search *, searches), (int, shift), (uint64_t *, counts)

IMF_FN uint32_t digit_bin(imf_type type, uint32_t raw, const uint32_t prefixes[2], int shift)
{
    if (type == IMF_U8)
        return raw;
    const uint32_t head = key_of(type, raw) >> shift;
    const uint32_t prefix = head >> DIGIT_BITS, digit = head % DIGITS;
    const uint32_t bin = prefix == prefixes[0]   ? digit
                         : prefix == prefixes[1] ? DIGITS + digit
                                                 : NO_DIGIT_BIN;
    return type != IMF_F32 || imf_is_finite(imf_float_from_bits(raw)) ? bin : NO_DIGIT_BIN;
}

#endif
