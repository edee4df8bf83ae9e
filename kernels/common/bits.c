/* Packs a mask into bits and unpacks it, eight pixels at a time in a 64-bit word. */
#include "bits.h"

/* Over words, in each plane. `flip` is all ones to pack the zeros instead. */
IMF_KERNEL(pack_bits, (imf_src_u8, mask), (imf_dst_u32, bits), (imf_rect, area), (uint32_t, flip))
{
    imf_src_u8 plane = mask;
    plane.data = IMF_ROW(mask, 0, z);
    BITS_WORD(bits, x, top_of_plane(z, mask.height) + y) =
        (pack_word(plane, x, y) ^ flip) & bits_within(area, x, y);
}

/* Over words, in each plane. */
IMF_KERNEL(unpack_bits, (imf_src_u32, bits), (imf_dst_u8, mask))
{
    eight_pixels *pixels = (eight_pixels *)IMF_ROW(mask, y, z) + 4 * x;
    const uint32_t word = BITS_WORD(bits, x, top_of_plane(z, mask.height) + y);
    IMF_UNROLL
    for (int i = 0; i < 4; i++) {
        const uint64_t own_bit = EACH_BYTE(word >> 8 * i & 0xff) & 0x8040201008040201ull;
        pixels[i] = (top_bit_where_not_zero(own_bit) >> 7) * 255;
    }
}
