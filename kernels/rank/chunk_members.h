/* chunk_members tests which of CHUNK positions lie in the window around (x, y), and returns a bit
 * for each. It is the inner loop of sliding_median.h, so each device has its own. */
#ifndef KERNELS_RANK_CHUNK_MEMBERS_H
#define KERNELS_RANK_CHUNK_MEMBERS_H

#include "sorted_tiles.h"

IMF_FN uint32_t plain_members(const uint16_t *chunk, disc window, int x, int y)
{
    uint32_t members = 0;
    for (int i = 0; i < CHUNK; i++)
        members |= (uint32_t)disc_holds(window, (chunk[i] & 0xff) - x, (chunk[i] >> 8) - y) << i;
    return members;
}

#if IMF_GPU

IMF_FN uint32_t chunk_members(const uint16_t *chunk, disc window, int x, int y, bool)
{
#if __CUDA_ARCH__ >= 610
    const uint32_t centre = (y << 8 | x) * 0x10001u, bias = ~window.limit;
    uint32_t members = 0;
    IMF_UNROLL
    for (int i = CHUNK / 8 - 1; i >= 0; i--) {
        const uint4 eight = ((const uint4 *)chunk)[i];
        const uint32_t pairs[4] = {eight.w, eight.z, eight.y, eight.x};
        IMF_UNROLL
        for (int j = 0; j < 4; j++) {
            /* With the bias, a squared distance is negative inside; its sign is shifted in. */
            const uint32_t offsets = __vabsdiffu4(pairs[j], centre);
            members = __funnelshift_l(__dp4a(offsets, offsets & 0xffff0000, bias), members, 1);
            members = __funnelshift_l(__dp4a(offsets, offsets & 0xffff, bias), members, 1);
        }
    }
    return members;
#else
    return plain_members(chunk, window, x, y);
#endif
}

#else

#if IMF_X86
#include <immintrin.h>

IMF_AVX2 static inline __m256i sixteen_outside(const uint16_t *positions, __m256i centre,
                                               __m256i limit)
{
    const __m256i at = _mm256_load_si256((const __m256i *)positions);
    const __m256i apart = _mm256_sub_epi8(_mm256_max_epu8(at, centre), _mm256_min_epu8(at, centre));
    /* One factor is taken as signed; 127 is outside any disc already. */
    const __m256i offsets = _mm256_min_epu8(apart, _mm256_set1_epi8(INT8_MAX));
    return _mm256_cmpgt_epi16(_mm256_maddubs_epi16(offsets, offsets), limit);
}

IMF_AVX2 static inline uint32_t avx2_members(const uint16_t *chunk, disc window, int x, int y)
{
    const __m256i centre = _mm256_set1_epi16((short)(y << 8 | x));
    const __m256i limit = _mm256_set1_epi16((short)window.limit);
    const __m256i outside = _mm256_packs_epi16(sixteen_outside(chunk, centre, limit),
                                               sixteen_outside(chunk + 16, centre, limit));
    return ~(uint32_t)_mm256_movemask_epi8(_mm256_permute4x64_epi64(outside, 0xd8));
}
#endif

IMF_FN uint32_t chunk_members(const uint16_t *chunk, disc window, int x, int y, bool avx2)
{
#if IMF_X86
    if (avx2)
        return avx2_members(chunk, window, x, y);
#endif
    (void)avx2;
    return plain_members(chunk, window, x, y);
}

#endif

#endif
