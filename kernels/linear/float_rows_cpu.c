#include "float_rows_cpu.h"

enum { VECTOR_STEP = 16 };

#if IMF_X86
#include <immintrin.h>

/* These take at least VECTOR_STEP integer samples; their last step may overlap the one before. */

static IMF_AVX2 void widen_avx2(float *to, const void *row, imf_type type, int x, int count)
{
    for (int done = 0; done < count; done += VECTOR_STEP) {
        const int at = imf_min(done, count - VECTOR_STEP);
        for (int i = at; i < at + VECTOR_STEP; i += 8) {
            const __m256i samples =
                type == IMF_U8
                    ? _mm256_cvtepu8_epi32(
                          _mm_loadl_epi64((const __m128i_u *)((const uint8_t *)row + x + i)))
                    : _mm256_cvtepu16_epi32(
                          _mm_loadu_si128((const __m128i_u *)((const uint16_t *)row + x + i)));
            _mm256_storeu_ps(to + i, _mm256_cvtepi32_ps(samples));
        }
    }
}

/* NaN passes the minimum and converts to the least integer, which packing raises to 0. */
static inline IMF_AVX2 __m256i round_eight(const float *from, __m256 white)
{
    const __m256 raised = _mm256_add_ps(_mm256_loadu_ps(from), _mm256_set1_ps(0.5f));
    return _mm256_cvttps_epi32(_mm256_min_ps(white, raised));
}

static IMF_AVX2 void narrow_avx2(void *row, imf_type type, int x, int count, const float *from)
{
    const __m256 white = _mm256_set1_ps(imf_white(type));
    for (int done = 0; done < count; done += VECTOR_STEP) {
        const int i = imf_min(done, count - VECTOR_STEP);
        const __m256i words = _mm256_permute4x64_epi64(
            _mm256_packus_epi32(round_eight(from + i, white), round_eight(from + i + 8, white)),
            0xd8);
        if (type == IMF_U8)
            _mm_storeu_si128((__m128i_u *)((uint8_t *)row + x + i),
                             _mm_packus_epi16(_mm256_castsi256_si128(words),
                                              _mm256_extracti128_si256(words, 1)));
        else
            _mm256_storeu_si256((__m256i_u *)((uint16_t *)row + x + i), words);
    }
}
#endif

static void load_inside(bool avx2 __attribute__((unused)), float *restrict to, imf_src src, int x,
                        int count, int y, int z)
{
    if (src.type == IMF_F32) {
        memcpy(to, (const float *)IMF_ROW(src, y, z) + x, count * sizeof *to);
        return;
    }
#if IMF_X86
    if (avx2 && count >= VECTOR_STEP) {
        widen_avx2(to, IMF_ROW(src, y, z), src.type, x, count);
        return;
    }
#endif
    for (int i = 0; i < count; i++)
        to[i] = imf_get(src, x + i, y, z);
}

void load_floats(bool avx2, float *to, const imf_src *src, int x, int count, int y, int z,
                 row_outside outside)
{
    const int begin = imf_clamp(-x, 0, count), end = imf_clamp(src->width - x, begin, count);
    if (begin < end)
        load_inside(avx2, to + begin, *src, x + begin, end - begin, y, z);
    const bool clamps = outside == OUTSIDE_CLAMPED;
    const float first = clamps && begin > 0 ? imf_get(*src, 0, y, z) : 0;
    const float last = clamps && end < count ? imf_get(*src, src->width - 1, y, z) : 0;
    for (int i = 0; i < begin; i++)
        to[i] = first;
    for (int i = end; i < count; i++)
        to[i] = last;
}

void store_floats(bool avx2 __attribute__((unused)), const imf_dst *dst, int x, int count, int y,
                  int z, const float *from)
{
    const imf_dst to = *dst;
#if IMF_X86
    if (avx2 && to.type != IMF_F32 && count >= VECTOR_STEP) {
        narrow_avx2(IMF_ROW(to, y, z), to.type, x, count, from);
        return;
    }
#endif
    IMF_INDEPENDENT
    for (int i = 0; i < count; i++)
        imf_put(to, x + i, y, z, from[i]);
}
