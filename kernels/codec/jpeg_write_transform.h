/* From pixels to quantized coefficients, in libjpeg-turbo's integer arithmetic. */
#ifndef KERNELS_CODEC_JPEG_WRITE_TRANSFORM_H
#define KERNELS_CODEC_JPEG_WRITE_TRANSFORM_H

#include "jpeg_write.h"

#include <imgfilter/kernel.h>

typedef struct ycc {
    int y, cb, cr;
} ycc;

/* Beyond the right and bottom edges, the last column and row repeat. */
IMF_FN ycc load_pixel(imf_src_u8 src, int x, int y)
{
    const uint8_t *at = IMF_ROW(src, imf_min(y, src.height - 1), 0) + imf_min(x, src.width - 1);
    ycc pixel = {at[0], 0, 0};
    if (src.depth == 1)
        return pixel;

    /* JFIF's factors, times 2^16. Chrominance rounds just under a half up, to stay below 256. */
    enum { HALF = 1 << 15, CHROMA_OFFSET = (128 << 16) + HALF - 1 };
    const int red = at[0], green = at[src.stride], blue = at[2 * src.stride];
    pixel.y = (19595 * red + 38470 * green + 7471 * blue + HALF) >> 16;
    pixel.cb = (-11059 * red - 21709 * green + 32768 * blue + CHROMA_OFFSET) >> 16;
    pixel.cr = (32768 * red - 27439 * green - 5329 * blue + CHROMA_OFFSET) >> 16;
    return pixel;
}

/* The factors of the DCT have this many bits after the point. The first pass keeps EXTRA_BITS of
 * them, and the second drops those. */
enum { FACTOR_BITS = 13, EXTRA_BITS = 2 };

IMF_FN int shift_rounding(int v, int bits)
{
    return (v + (1 << (bits - 1))) >> bits;
}

/* The 8-point DCT of Loeffler, Ligtenberg and Moschytz, in place, on values `step` apart. */
IMF_FN void forward_dct_line(int *v, int step, bool is_first_pass)
{
    int sum[4], difference[4];
    IMF_UNROLL
    for (int i = 0; i < 4; i++) {
        sum[i] = v[i * step] + v[(7 - i) * step];
        difference[i] = v[i * step] - v[(7 - i) * step];
    }
    const int shift = is_first_pass ? FACTOR_BITS - EXTRA_BITS : FACTOR_BITS + EXTRA_BITS;

    const int outer = sum[0] + sum[3], inner = sum[1] + sum[2];
    if (is_first_pass) {
        v[0] = (outer + inner) * (1 << EXTRA_BITS);
        v[4 * step] = (outer - inner) * (1 << EXTRA_BITS);
    } else {
        v[0] = shift_rounding(outer + inner, EXTRA_BITS);
        v[4 * step] = shift_rounding(outer - inner, EXTRA_BITS);
    }
    const int outer_slope = sum[0] - sum[3], inner_slope = sum[1] - sum[2];
    const int even = (outer_slope + inner_slope) * 4433;
    v[2 * step] = shift_rounding(even + outer_slope * 6270, shift);
    v[6 * step] = shift_rounding(even - inner_slope * 15137, shift);

    const int odd = (difference[0] + difference[1] + difference[2] + difference[3]) * 9633;
    const int pair_03 = (difference[0] + difference[3]) * -7373;
    const int pair_12 = (difference[1] + difference[2]) * -20995;
    const int pair_13 = (difference[1] + difference[3]) * -16069 + odd;
    const int pair_02 = (difference[0] + difference[2]) * -3196 + odd;
    v[1 * step] = shift_rounding(difference[0] * 12299 + pair_03 + pair_02, shift);
    v[3 * step] = shift_rounding(difference[1] * 25172 + pair_12 + pair_13, shift);
    v[5 * step] = shift_rounding(difference[2] * 16819 + pair_12 + pair_02, shift);
    v[7 * step] = shift_rounding(difference[3] * 2446 + pair_03 + pair_13, shift);
}

IMF_FN int magnitude_of(int v)
{
    return v < 0 ? -v : v;
}

/* Divides, rounding halves away from zero. */
IMF_FN int quantize(int v, jpeg_quantizer by)
{
    const uint32_t raised = (uint32_t)magnitude_of(v) + by.half_divisor;
    const int quotient = (int)((uint64_t)raised * by.reciprocal >> 32);
    return v < 0 ? -quotient : quotient;
}

/* Replaces a block's samples, which lie by rows, with its coefficients in zigzag order. Returns a
 * mask of those that are not 0. */
IMF_FN uint64_t transform_block(int16_t *block, const jpeg_quantizer *quantizers)
{
    const uint8_t zigzag[JPEG_BLOCK_SAMPLES] = {
        0,  1,  8,  16, 9,  2,  3,  10, 17, 24, 32, 25, 18, 11, 4,  5,  12, 19, 26, 33, 40, 48,
        41, 34, 27, 20, 13, 6,  7,  14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23,
        30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};
    int v[JPEG_BLOCK_SAMPLES];
    IMF_UNROLL
    for (int i = 0; i < JPEG_BLOCK_SAMPLES; i++)
        v[i] = block[i] - 128;
    IMF_UNROLL
    for (int row = 0; row < 8; row++)
        forward_dct_line(v + 8 * row, 1, true);
    IMF_UNROLL
    for (int column = 0; column < 8; column++)
        forward_dct_line(v + column, 8, false);

    uint64_t nonzero = 0;
    IMF_UNROLL
    for (int i = 0; i < JPEG_BLOCK_SAMPLES; i++) {
        const int coefficient = quantize(v[zigzag[i]], quantizers[zigzag[i]]);
        block[i] = (int16_t)coefficient;
        nonzero |= (uint64_t)(coefficient != 0) << i;
    }
    return nonzero;
}

#endif
