/* Maps bytes through a table of 256. AVX2 can look 32 bytes up at once, but only in a table of 16,
 * so it goes through the table in pieces. */
#ifndef KERNELS_COMMON_BYTE_TABLE_CPU_H
#define KERNELS_COMMON_BYTE_TABLE_CPU_H

#include <imgfilter/kernel.h>

#if IMF_X86
#include <immintrin.h>

enum { TABLE_PIECE = 16, TABLE_HALF = 128 };

/* Gives each piece XOR the one before it in its half of the table. An entry is then the XOR of
 * the changes up to its own piece. */
IMF_FN void find_changes(uint8_t changes[256], const uint8_t table[256])
{
    for (int i = 0; i < 256; i++)
        changes[i] = table[i] ^ (i % TABLE_HALF < TABLE_PIECE ? 0 : table[i - TABLE_PIECE]);
}

/* A negative index gives 0. */
IMF_AVX2 static inline __m256i look_up_in_piece(const uint8_t *piece, __m256i indices)
{
    const __m128i entries = _mm_loadu_si128((const __m128i_u *)piece);
    return _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(entries), indices);
}

IMF_AVX2 static inline void look_up_32(uint8_t *to, const uint8_t *from, const uint8_t changes[256])
{
    const __m256i bytes = _mm256_loadu_si256((const __m256i_u *)from);
    __m256i indices = bytes & _mm256_set1_epi8(TABLE_HALF - 1);
    __m256i lower = _mm256_setzero_si256(), upper = lower;
    IMF_UNROLL
    for (int piece = 0; piece < TABLE_HALF; piece += TABLE_PIECE) {
        lower ^= look_up_in_piece(changes + piece, indices);
        upper ^= look_up_in_piece(changes + TABLE_HALF + piece, indices);
        indices = _mm256_sub_epi8(indices, _mm256_set1_epi8(TABLE_PIECE));
    }
    _mm256_storeu_si256((__m256i_u *)to, _mm256_blendv_epi8(lower, upper, bytes));
}
#endif

/* Maps a tile from one plane of bytes to another, or to itself. `avx2` is the kernel's constant. */
IMF_FN void look_up_tile(bool avx2 __attribute__((unused)), imf_tile tile, const uint8_t *from,
                         int64_t from_pitch, uint8_t *to, int64_t to_pitch,
                         const uint8_t table[256])
{
#if IMF_X86
    uint8_t changes[256];
    find_changes(changes, table);
#endif
    for (int y = tile.y0; y < tile.y1; y++) {
        const uint8_t *in = from + from_pitch * y;
        uint8_t *out = to + to_pitch * y;
        int x = tile.x0;
#if IMF_X86
        for (; avx2 && tile.x1 - x >= 32; x += 32)
            look_up_32(out + x, in + x, changes);
#endif
        for (; x < tile.x1; x++)
            out[x] = table[in[x]];
    }
}

#endif
