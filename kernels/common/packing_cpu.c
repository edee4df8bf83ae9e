/* With AVX2, a word's 32 pixels are one vector. */
#include "packing.h"

#if IMF_X86
#include <immintrin.h>

IMF_AVX2 static inline uint32_t pack_vector(const uint8_t *pixels)
{
    const __m256i bytes = _mm256_loadu_si256((const __m256i_u *)pixels);
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_cmpeq_epi8(bytes, _mm256_setzero_si256()));
}

IMF_AVX2 static inline void unpack_vector(uint8_t *pixels, uint32_t word)
{
    const __m256i own_byte = _mm256_setr_epi64x(0, EACH_BYTE(1), EACH_BYTE(2), EACH_BYTE(3));
    const __m256i own_bit = _mm256_set1_epi64x((int64_t)0x8040201008040201);
    const __m256i spread = _mm256_shuffle_epi8(_mm256_set1_epi32((int)word), own_byte);
    _mm256_storeu_si256((__m256i_u *)pixels, _mm256_cmpeq_epi8(spread & own_bit, own_bit));
}
#endif

IMF_FN uint32_t pack(bool avx2 __attribute__((unused)), imf_src_u8 mask, int word, int y)
{
#if IMF_X86
    if (avx2)
        return pack_vector(&IMF_AT(mask, 32 * (int64_t)word, y, 0));
#endif
    return pack_word(mask, word, y);
}

IMF_FN void unpack(bool avx2 __attribute__((unused)), uint8_t *pixels, uint32_t word)
{
#if IMF_X86
    if (avx2) {
        unpack_vector(pixels, word);
        return;
    }
#endif
    unpack_word(pixels, word);
}

IMF_TUNED_KERNEL(PACK_BITS)
{
    const int first = imf_max(tile.x0, 1), end = imf_min(tile.x1, bits.width - 1);
    for (int y = tile.y0; y < tile.y1; y++) {
        imf_src_u8 plane = mask;
        const int row = enter_row(&plane, y);
        uint32_t *words = IMF_ROW(bits, y, 0);
        memset(words + tile.x0, 0, sizeof *words * (tile.x1 - tile.x0));
        if (row < 0)
            continue;
        for (int x = first; x < end; x++)
            words[x] = pack(avx2, plane, x - 1, row);
        for (int x = first; x < end; x++)
            words[x] = (words[x] ^ flip) & bits_within(area, x - 1, row);
    }
}

IMF_TUNED_KERNEL(UNPACK_BITS)
{
    for (int y = tile.y0; y < tile.y1; y++) {
        const uint32_t *words = &BITS_WORD(bits, 0, top_of_plane(tile.z, mask.height) + y);
        uint8_t *pixels = IMF_ROW(mask, y, tile.z);
        for (int64_t x = tile.x0; x < tile.x1; x++)
            unpack(avx2, pixels + 32 * x, words[x]);
    }
}
