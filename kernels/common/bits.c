/* Packs a mask into bits and unpacks it, eight pixels at a time in a 64-bit word. */
#include "bits.h"

/* Over all the words of `bits`, with their frame. `flip` is all ones to pack the zeros instead. */
IMF_KERNEL(pack_bits, (imf_src_u8, mask), (imf_dst_u32, bits), (imf_rect, area), (uint32_t, flip))
{
    /* Counted from the frame, each plane begins with a row of zeros. */
    const int own = plane_of_row(y, mask.height), row = y - top_of_plane(own, mask.height) - 1;
    const bool is_frame = row < 0 || x == 0 || x == bits.width - 1;
    imf_src_u8 plane = mask;
    plane.data = IMF_ROW(mask, 0, row < 0 ? 0 : own);
    IMF_AT(bits, x, y, 0) =
        is_frame ? 0 : (pack_word(plane, x - 1, row) ^ flip) & bits_within(area, x - 1, row);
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
