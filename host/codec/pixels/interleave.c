#include "codec/pixels/interleave.h"

#include "codec/pixels/vectorise.h"

#include <string.h>

typedef uint8_t any_u8;
typedef uint16_t any_u16 __attribute__((aligned(1), may_alias));
typedef uint32_t any_u32 __attribute__((aligned(1), may_alias));
typedef uint64_t any_u64 __attribute__((aligned(1), may_alias));

/* Copies between `pixels` and planes a to d, of which the first n are used. The loops vectorise
 * only where n is a constant and the compiler knows that nothing overlaps. */
#define DEFINE_SHUFFLES(T)                                                                         \
    ALWAYS_INLINE void split_##T(int n, const any_##T *restrict pixels, any_##T *restrict a,       \
                                 any_##T *restrict b, any_##T *restrict c, any_##T *restrict d,    \
                                 size_t count)                                                     \
    {                                                                                              \
        for (size_t i = 0; i < count; i++) {                                                       \
            a[i] = pixels[n * i];                                                                  \
            b[i] = pixels[n * i + 1];                                                              \
            if (n > 2)                                                                             \
                c[i] = pixels[n * i + 2];                                                          \
            if (n > 3)                                                                             \
                d[i] = pixels[n * i + 3];                                                          \
        }                                                                                          \
    }                                                                                              \
    ALWAYS_INLINE void join_##T(int n, any_##T *restrict pixels, const any_##T *restrict a,        \
                                const any_##T *restrict b, const any_##T *restrict c,              \
                                const any_##T *restrict d, size_t count)                           \
    {                                                                                              \
        for (size_t i = 0; i < count; i++) {                                                       \
            pixels[n * i] = a[i];                                                                  \
            pixels[n * i + 1] = b[i];                                                              \
            if (n > 2)                                                                             \
                pixels[n * i + 2] = c[i];                                                          \
            if (n > 3)                                                                             \
                pixels[n * i + 3] = d[i];                                                          \
        }                                                                                          \
    }

DEFINE_SHUFFLES(u8)
DEFINE_SHUFFLES(u16)
DEFINE_SHUFFLES(u32)

ALWAYS_INLINE void shuffle_planes(bool splits, int n, imf_type type, void *pixels,
                                  void *const p[MAX_PLANES], size_t count)
{
    if (splits && type == IMF_U8)
        split_u8(n, pixels, p[0], p[1], p[2], p[3], count);
    else if (splits && type == IMF_U16)
        split_u16(n, pixels, p[0], p[1], p[2], p[3], count);
    else if (splits)
        split_u32(n, pixels, p[0], p[1], p[2], p[3], count);
    else if (type == IMF_U8)
        join_u8(n, pixels, p[0], p[1], p[2], p[3], count);
    else if (type == IMF_U16)
        join_u16(n, pixels, p[0], p[1], p[2], p[3], count);
    else
        join_u32(n, pixels, p[0], p[1], p[2], p[3], count);
}

ALWAYS_INLINE void shuffle(bool splits, void *pixels, const slice *s, int32_t x, int32_t y,
                           size_t count)
{
    const imf_type type = s->colors.type;
    const size_t sample_bytes = imf_type_size(type);
    const int n = slice_plane_count(s);
    void *planes[MAX_PLANES] = {(uint8_t *)s->colors.data + y * s->colors.pitch + x * sample_bytes};
    for (int i = 1; i < n; i++)
        planes[i] = (uint8_t *)slice_row(s, i, y) + x * sample_bytes;

    if (n == 4)
        shuffle_planes(splits, 4, type, pixels, planes, count);
    else if (n == 3)
        shuffle_planes(splits, 3, type, pixels, planes, count);
    else if (n == 2)
        shuffle_planes(splits, 2, type, pixels, planes, count);
    else
        memcpy(splits ? planes[0] : pixels, splits ? pixels : planes[0], count * sample_bytes);
}

ALWAYS_INLINE void pixels_split_loop(const uint8_t *pixels, const slice *into, int32_t x, int32_t y,
                                     int32_t count)
{
    shuffle(true, (void *)pixels, into, x, y, count);
}

VECTORISED(pixels_split,
           (const uint8_t *pixels, const slice *into, int32_t x, int32_t y, int32_t count),
           (pixels, into, x, y, count))

ALWAYS_INLINE void pixels_join_loop(const slice *from, int32_t y, uint8_t *pixels)
{
    shuffle(false, pixels, from, 0, y, from->colors.width);
}

VECTORISED(pixels_join, (const slice *from, int32_t y, uint8_t *pixels), (from, y, pixels))

ALWAYS_INLINE void samples_swap_loop(uint8_t *samples, int sample_bytes, size_t count)
{
    if (sample_bytes == 2)
        for (any_u16 *s = (any_u16 *)samples, *end = s + count; s < end; s++)
            *s = __builtin_bswap16(*s);
    else if (sample_bytes == 4)
        for (any_u32 *s = (any_u32 *)samples, *end = s + count; s < end; s++)
            *s = __builtin_bswap32(*s);
    else if (sample_bytes == 8)
        for (any_u64 *s = (any_u64 *)samples, *end = s + count; s < end; s++)
            *s = __builtin_bswap64(*s);
}

VECTORISED(samples_swap, (uint8_t * samples, int sample_bytes, size_t count),
           (samples, sample_bytes, count))

void samples_toggle_sign(uint8_t *samples, size_t count)
{
    for (any_u16 *s = (any_u16 *)samples, *end = s + count; s < end; s++)
        *s ^= 0x8000;
}
