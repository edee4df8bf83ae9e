#include "codec/png/filters.h"

#include "codec/pixels/vectorise.h"

#include <stdlib.h>
#include <string.h>
#ifdef __x86_64__
#include <immintrin.h>
#endif

ALWAYS_INLINE uint8_t lesser(uint8_t a, uint8_t b)
{
    return a < b ? a : b;
}

ALWAYS_INLINE uint8_t greater(uint8_t a, uint8_t b)
{
    return a > b ? a : b;
}

/* Whichever neighbour is nearest to left + up - corner, preferring them in that order. Written
 * so that no value needs more than 8 bits, and a vector holds twice as many. */
ALWAYS_INLINE uint8_t paeth(uint8_t left, uint8_t up, uint8_t corner)
{
    const uint8_t to_left = greater(up, corner) - lesser(up, corner);
    const uint8_t to_up = greater(left, corner) - lesser(left, corner);
    const uint8_t apart = greater(to_left, to_up) - lesser(to_left, to_up);
    /* Unless the corner lies between the others, it is the furthest. */
    const uint8_t to_corner = (up >= corner) == (left >= corner) ? UINT8_MAX : apart;
    const uint8_t nearer = to_left <= to_up ? left : up;
    return lesser(to_left, to_up) <= to_corner ? nearer : corner;
}

ALWAYS_INLINE uint8_t predict(row_filter filter, uint8_t left, uint8_t up, uint8_t corner)
{
    return filter == FILTER_SUB       ? left
           : filter == FILTER_UP      ? up
           : filter == FILTER_AVERAGE ? (left + up) / 2
                                      : paeth(left, up, corner);
}

ALWAYS_INLINE void subtract(row_filter filter, const uint8_t *restrict row,
                            const uint8_t *restrict above, uint8_t *restrict filtered, size_t size,
                            size_t step)
{
    for (size_t i = 0; i < step; i++)
        filtered[i] = row[i] - predict(filter, 0, above[i], 0);
    for (size_t i = step; i < size; i++)
        filtered[i] = row[i] - predict(filter, row[i - step], above[i], above[i - step]);
}

ALWAYS_INLINE void filter_row_loop(row_filter filter, const uint8_t *row, const uint8_t *above,
                                   uint8_t *filtered, size_t size, int pixel_bytes)
{
    if (filter == FILTER_SUB)
        subtract(FILTER_SUB, row, above, filtered, size, pixel_bytes);
    else if (filter == FILTER_UP)
        subtract(FILTER_UP, row, above, filtered, size, pixel_bytes);
    else if (filter == FILTER_AVERAGE)
        subtract(FILTER_AVERAGE, row, above, filtered, size, pixel_bytes);
    else if (filter == FILTER_PAETH)
        subtract(FILTER_PAETH, row, above, filtered, size, pixel_bytes);
    else
        memcpy(filtered, row, size);
}

VECTORISED(filter_row,
           (row_filter filter, const uint8_t *row, const uint8_t *above, uint8_t *filtered,
            size_t size, int pixel_bytes),
           (filter, row, above, filtered, size, pixel_bytes))

row_filter filter_choose(const uint8_t *row, const uint8_t *above, uint8_t *filtered, size_t size,
                         int pixel_bytes)
{
    row_filter best = FILTER_NONE;
    uint64_t least = UINT64_MAX;
    for (row_filter filter = 0; filter < FILTER_COUNT; filter++) {
        filter_row(filter, row, above, filtered, size, pixel_bytes);
        uint64_t cost = 0;
        for (size_t i = 0; i < size; i++)
            cost += abs((int8_t)filtered[i]);
        if (cost < least) {
            least = cost;
            best = filter;
        }
    }
    return best;
}

/* Paeth's choice again, for when each pixel waits for the one on its left: comparing one
 * threshold with the smaller and the larger of `left` and `up` takes fewer steps in a row. */
ALWAYS_INLINE int paeth_by_threshold(int left, int up, int corner)
{
    const int threshold = 3 * corner - up - left;
    const int low = left < up ? left : up, high = left < up ? up : left;
    const int low_or_corner = high > threshold ? corner : low;
    return threshold > low ? low_or_corner : high;
}

ALWAYS_INLINE void add(row_filter filter, const uint8_t *restrict filtered,
                       const uint8_t *restrict above, uint8_t *restrict row, size_t size, int step)
{
    uint8_t left[8] = {0}, corner[8] = {0};
    for (size_t at = 0; at < size; at += step) {
        for (int i = 0; i < step; i++) {
            const uint8_t up = above[at + i];
            const int predicted = filter == FILTER_PAETH
                                      ? paeth_by_threshold(left[i], up, corner[i])
                                      : predict(filter, left[i], up, corner[i]);
            row[at + i] = left[i] = filtered[at + i] + predicted;
            corner[i] = up;
        }
    }
}

ALWAYS_INLINE void add_by_step(row_filter filter, const uint8_t *filtered, const uint8_t *above,
                               uint8_t *row, size_t size, int step)
{
    if (step == 1)
        add(filter, filtered, above, row, size, 1);
    else if (step == 3)
        add(filter, filtered, above, row, size, 3);
    else
        add(filter, filtered, above, row, size, step);
}

#ifdef __x86_64__
FOR_AVX2 ALWAYS_INLINE __m128i load_pixel(const uint8_t *at)
{
    return _mm_loadl_epi64((const __m128i *)at);
}

/* A pixel at a time, with its bytes in 16-bit lanes. Masks replace blends, which are slow on some
 * processors; when both let a difference through, it is 0. */
FOR_AVX2 static void add_paeth_avx2(const uint8_t *filtered, const uint8_t *above, uint8_t *row,
                                    size_t size, int step)
{
    __m128i left = _mm_setzero_si128(), corner = left;
    for (size_t at = 0; at < size; at += step) {
        const __m128i up = _mm_cvtepu8_epi16(load_pixel(above + at));
        const __m128i thrice = _mm_add_epi16(corner, _mm_add_epi16(corner, corner));
        const __m128i threshold = _mm_sub_epi16(_mm_sub_epi16(thrice, up), left);
        const __m128i low = _mm_min_epi16(left, up), high = _mm_max_epi16(left, up);
        const __m128i to_low =
            _mm_andnot_si128(_mm_cmpgt_epi16(high, threshold), _mm_sub_epi8(low, corner));
        const __m128i to_high =
            _mm_andnot_si128(_mm_cmpgt_epi16(threshold, low), _mm_sub_epi8(high, corner));
        const __m128i from_corner =
            _mm_add_epi8(corner, _mm_cvtepu8_epi16(load_pixel(filtered + at)));
        left = _mm_add_epi8(from_corner, _mm_or_si128(to_low, to_high));
        _mm_storel_epi64((__m128i *)(row + at), _mm_packus_epi16(left, left));
        corner = up;
    }
}

/* The instruction rounds up and PNG rounds down; on complements, it rounds down. */
FOR_AVX2 static void add_average_avx2(const uint8_t *filtered, const uint8_t *above, uint8_t *row,
                                      size_t size, int step)
{
    const __m128i ones = _mm_set1_epi8(-1);
    __m128i not_left = ones;
    for (size_t at = 0; at < size; at += step) {
        const __m128i not_up = _mm_xor_si128(load_pixel(above + at), ones);
        not_left = _mm_sub_epi8(_mm_avg_epu8(not_left, not_up), load_pixel(filtered + at));
        _mm_storel_epi64((__m128i *)(row + at), _mm_xor_si128(not_left, ones));
    }
}
#endif

void unfilter_row(row_filter filter, const uint8_t *filtered, const uint8_t *above, uint8_t *row,
                  size_t size, int pixel_bytes)
{
#ifdef __x86_64__
    if (filter >= FILTER_AVERAGE && vectorise_with_avx2()) {
        (filter == FILTER_PAETH ? add_paeth_avx2 : add_average_avx2)(filtered, above, row, size,
                                                                     pixel_bytes);
        return;
    }
#endif
    if (filter == FILTER_SUB)
        add_by_step(FILTER_SUB, filtered, above, row, size, pixel_bytes);
    else if (filter == FILTER_UP)
        add(FILTER_UP, filtered, above, row, size, 1);
    else if (filter == FILTER_AVERAGE)
        add_by_step(FILTER_AVERAGE, filtered, above, row, size, pixel_bytes);
    else if (filter == FILTER_PAETH)
        add_by_step(FILTER_PAETH, filtered, above, row, size, pixel_bytes);
    else
        memcpy(row, filtered, size);
}
