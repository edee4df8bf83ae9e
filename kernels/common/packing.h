/* Packs a mask into the bits of bits.h, and unpacks it. */
#ifndef KERNELS_COMMON_PACKING_H
#define KERNELS_COMMON_PACKING_H

#include "bits.h"

/* Over all the words of `bits`, with their frame. `flip` is all ones to pack the zeros instead. */
#define PACK_BITS                                                                                  \
    pack_bits, IMF_BLOCK(32, 8), IMF_TILE(32, 8), (imf_src_u8, mask), (imf_dst_u32, bits),         \
        (imf_rect, area), (uint32_t, flip)

/* Over words, in each plane. */
#define UNPACK_BITS                                                                                \
    unpack_bits, IMF_BLOCK(32, 8), IMF_TILE(32, 8), (imf_src_u32, bits), (imf_dst_u8, mask)

/* Moves `mask` on to the plane that row y of the framed words belongs to, and returns its row in
 * that plane. Each plane begins with a row of zeros, for which this is -1. */
IMF_FN int enter_row(imf_src_u8 *mask, int y)
{
    const int plane = plane_of_row(y, mask->height),
              row = y - top_of_plane(plane, mask->height) - 1;
    mask->data = IMF_ROW(*mask, 0, row < 0 ? 0 : plane);
    return row;
}

/* Returns eight pixels of a mask. */
IMF_FN uint64_t unpack_byte(uint8_t bits)
{
    const uint64_t own_bit = EACH_BYTE(bits) & 0x8040201008040201ull;
    return (top_bit_where_not_zero(own_bit) >> 7) * 255;
}

IMF_FN void unpack_word(uint8_t *pixels, uint32_t word)
{
    IMF_UNROLL
    for (int i = 0; i < 4; i++)
        ((eight_pixels *)pixels)[i] = unpack_byte((uint8_t)(word >> 8 * i));
}

#endif
