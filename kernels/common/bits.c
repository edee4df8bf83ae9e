/* Packs a mask into bits and unpacks it, eight pixels at a time in a 64-bit word. */
#include "bits.h"

/* Rows are aligned and padded, so a word's 32 pixels can always be moved as four of these. */
typedef uint64_t __attribute__((may_alias)) eight_pixels;

#define EACH_BYTE(value) (0x0101010101010101ull * (value))

IMF_FN uint64_t top_bit_where_not_zero(uint64_t bytes)
{
    return (((bytes & EACH_BYTE(0x7f)) + EACH_BYTE(0x7f)) | bytes) & EACH_BYTE(0x80);
}

/* Over words. `flip` is all ones to pack the zeros instead. */
IMF_KERNEL(pack_bits, (imf_src_u8, mask), (imf_dst_u32, bits), (imf_rect, area), (uint32_t, flip))
{
    const eight_pixels *pixels = (const eight_pixels *)IMF_ROW(mask, y, 0) + 4 * x;
    uint32_t word = 0;
    IMF_UNROLL
    for (int i = 0; i < 4; i++) {
        /* The product lines the eight top bits up in its top byte. */
        const uint64_t gathered = top_bit_where_not_zero(pixels[i]) * 0x0002040810204081ull;
        word |= (uint32_t)(gathered >> 56) << 8 * i;
    }
    BITS_WORD(bits, x, y) = (word ^ flip) & bits_within(area, x, y);
}

/* Over words. */
IMF_KERNEL(unpack_bits, (imf_src_u32, bits), (imf_dst_u8, mask))
{
    eight_pixels *pixels = (eight_pixels *)IMF_ROW(mask, y, 0) + 4 * x;
    const uint32_t word = BITS_WORD(bits, x, y);
    IMF_UNROLL
    for (int i = 0; i < 4; i++) {
        const uint64_t own_bit = EACH_BYTE(word >> 8 * i & 0xff) & 0x8040201008040201ull;
        pixels[i] = (top_bit_where_not_zero(own_bit) >> 7) * 255;
    }
}
