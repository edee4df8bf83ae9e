/* What the encoders' kernels share: claiming a piece's string, and counting bits. */
#ifndef KERNELS_CODEC_PIECE_STRINGS_H
#define KERNELS_CODEC_PIECE_STRINGS_H

#include "common/warp.h"
#include "piece_output.h"

/* Returns zeroed words for a piece's string, or 0 if the output is full. Threads then add their
 * bits with imf_atomic_add, since neighbours share a word. */
IMF_FN uint32_t *block_claim_string(uint32_t *output, piece_space space, int piece, uint32_t bits,
                                    uint32_t checksum)
{
    BLOCK_SHARED uint64_t first_word;
    const uint32_t words = (bits + 31) / 32;
    if (THREAD_INDEX == 0) {
        piece_totals *totals = (piece_totals *)output;
        first_word = space.strings_start + imf_atomic_add64(&totals->string_words, words);
        const piece_entry entry = {(uint32_t)first_word, bits, checksum};
        ((piece_entry *)(output + PIECE_TOTALS_WORDS))[piece] = entry;
    }
    block_sync();
    if (first_word + words > space.end)
        return 0;

    uint32_t *string = output + first_word;
    for (uint32_t i = THREAD_INDEX; i < words; i += BLOCK_SIZE)
        string[i] = 0;
    block_sync();
    return string;
}

/* The number of bits up to the highest that is set; 0 for 0. */
IMF_FN int bit_length(uint32_t v)
{
#if IMF_GPU
    return 32 - __clz((int)v);
#else
    return v ? 32 - __builtin_clz(v) : 0;
#endif
}

/* The number of zeros below the lowest bit that is set; 64 for 0. */
IMF_FN int trailing_zeros(uint64_t v)
{
#if IMF_GPU
    return __clzll((long long)__brevll(v));
#else
    return v ? __builtin_ctzll(v) : 64;
#endif
}

#endif
