/* A mask at one bit a pixel. Pixel x of a row is bit x % 32 of word x / 32. The words are framed
 * by a row or column of zeros on each side, so that no reader of a neighbour tests for the edge.
 * Several planes are stacked into one tall mask, with a row of zeros between them. */
#ifndef KERNELS_COMMON_BITS_H
#define KERNELS_COMMON_BITS_H

#include <imgfilter/kernel.h>

#define BITS_WORD(bits, word, y) IMF_AT(bits, (word) + 1, (y) + 1, 0)

IMF_FN int words_in_row(int width)
{
    return (width - 1) / 32 + 1;
}

/* Returns the row of a tall mask at which a plane begins. */
IMF_FN int top_of_plane(int plane, int height)
{
    return plane * (height + 1);
}

IMF_FN int plane_of_row(int row, int height)
{
    return row / (height + 1);
}

IMF_FN bool bit_at(imf_src_u32 bits, int x, int y)
{
    return BITS_WORD(bits, x >> 5, y) >> (x & 31) & 1;
}

/* These return, for each pixel of a word, the pixel to its left or to its right. */
IMF_FN uint32_t left_neighbors(imf_src_u32 bits, int word, int y)
{
    return BITS_WORD(bits, word, y) << 1 | BITS_WORD(bits, word - 1, y) >> 31;
}

IMF_FN uint32_t right_neighbors(imf_src_u32 bits, int word, int y)
{
    return BITS_WORD(bits, word, y) >> 1 | BITS_WORD(bits, word + 1, y) << 31;
}

/* Returns the pixels of a word that lie left of column `x`. */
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

/* Rows are aligned and padded, so a word's 32 pixels can always be moved as four of these. */
typedef uint64_t __attribute__((may_alias)) eight_pixels;

#define EACH_BYTE(value) (0x0101010101010101ull * (value))

IMF_FN uint64_t top_bit_where_not_zero(uint64_t bytes)
{
    return (((bytes & EACH_BYTE(0x7f)) + EACH_BYTE(0x7f)) | bytes) & EACH_BYTE(0x80);
}

/* Gathers the top bits of eight bytes, whose other bits are clear. The product lines them up. */
IMF_FN uint32_t pack_top_bits(uint64_t bytes)
{
    return (uint32_t)(bytes * 0x0002040810204081ull >> 56);
}

/* Returns a word of bits for 32 pixels of a mask. */
IMF_FN uint32_t pack_word(imf_src_u8 mask, int word, int y)
{
    const eight_pixels *pixels = (const eight_pixels *)IMF_ROW(mask, y, 0) + 4 * word;
    uint32_t packed = 0;
    IMF_UNROLL
    for (int i = 0; i < 4; i++)
        packed |= pack_top_bits(top_bit_where_not_zero(pixels[i])) << 8 * i;
    return packed;
}

IMF_FN int count_bits(uint32_t word)
{
#if IMF_GPU
    return __popc(word);
#else
    return __builtin_popcount(word);
#endif
}

/* Returns the place of the lowest set bit. `word` is not 0. */
IMF_FN int lowest_bit(uint32_t word)
{
#if IMF_GPU
    return __ffs(word) - 1;
#else
    return __builtin_ctz(word);
#endif
}

#endif
