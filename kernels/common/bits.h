/* A mask at one bit a pixel. Pixel x of a row is bit x % 32 of word x / 32. The words are framed
 * by a row or column of zeros on each side, so that no reader of a neighbour tests for the edge. */
#ifndef KERNELS_COMMON_BITS_H
#define KERNELS_COMMON_BITS_H

#include <imgfilter/kernel.h>

#define BITS_WORD(bits, word, y) IMF_AT(bits, (word) + 1, (y) + 1, 0)

IMF_FN int words_in_row(int width)
{
    return (width - 1) / 32 + 1;
}

IMF_FN bool bit_at(imf_src_u32 bits, int x, int y)
{
    return BITS_WORD(bits, x >> 5, y) >> (x & 31) & 1;
}

/* For each pixel of a word, the one to its left; and the one to its right. */
IMF_FN uint32_t left_neighbors(imf_src_u32 bits, int word, int y)
{
    return BITS_WORD(bits, word, y) << 1 | BITS_WORD(bits, word - 1, y) >> 31;
}

IMF_FN uint32_t right_neighbors(imf_src_u32 bits, int word, int y)
{
    return BITS_WORD(bits, word, y) >> 1 | BITS_WORD(bits, word + 1, y) << 31;
}

/* The pixels of a word that lie left of column `x`. */
IMF_FN uint32_t bits_before(int word, int x)
{
    const int count = x - word * 32;
    return count >= 32 ? ~0u : (1u << imf_clamp(count, 0, 31)) - 1;
}

IMF_FN uint32_t bits_within(imf_rect area, int word, int y)
{
    const uint32_t columns = bits_before(word, area.x + area.width) & ~bits_before(word, area.x);
    return (uint32_t)(y - area.y) < (uint32_t)area.height ? columns : 0;
}

IMF_FN int count_bits(uint32_t word)
{
#if IMF_GPU
    return __popc(word);
#else
    return __builtin_popcount(word);
#endif
}

/* `word` is not 0. */
IMF_FN int lowest_bit(uint32_t word)
{
#if IMF_GPU
    return __ffs(word) - 1;
#else
    return __builtin_ctz(word);
#endif
}

#endif
