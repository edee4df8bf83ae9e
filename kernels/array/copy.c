/* Copies between planes and an array of any strides. The extent's depth counts slices. */
#include "array/part.h"

#include <imgfilter/kernel.h>

/* On a GPU this also says that the array is not written to, so that loads may go ahead. */
#define LOAD(type, at) IMF_LOAD_((const type *)(at))

enum { SIGNED_OFFSET = 32768, LARGEST_EXACT = 1 << 24 };

IMF_FN uint32_t float_bits_of_half(uint32_t half)
{
    const uint32_t sign = (half & 0x8000) << 16, exponent = half >> 10 & 31, fraction = half & 1023;
    if (exponent == 0)
        return sign | imf_float_bits((float)fraction / (float)(1 << 24));
    return sign | (exponent == 31 ? 255 : exponent + 127 - 15) << 23 | fraction << 13;
}

IMF_FN uint32_t sample_at(const char *at, imf_type type, int element)
{
    if (type == IMF_U8) {
        const uint32_t byte = LOAD(uint8_t, at);
        return element == ELEMENT_BOOL && byte ? 255 : byte;
    }
    if (element == ELEMENT_INT8)
        return (uint32_t)(LOAD(int8_t, at) + SIGNED_OFFSET);
    if (type == IMF_U16)
        return LOAD(uint16_t, at) ^ (element == ELEMENT_INT16 ? SIGNED_OFFSET : 0);
    if (element == ELEMENT_FLOAT16)
        return float_bits_of_half(LOAD(uint16_t, at));
    if (element == ELEMENT_BFLOAT16)
        return (uint32_t)LOAD(uint16_t, at) << 16;
    return imf_float_bits(LOAD(float, at));
}

IMF_POINT_KERNEL(array_read, (array_part, from), (imf_dst, dst))
{
    const char *pixel = array_pixel(&from, x, y, z);
    if (from.planes == 1) {
        imf_put_raw(dst, x, y, z, sample_at(pixel, dst.type, from.element));
        return;
    }
    for (int i = 0; i < 3; i++)
        imf_put_raw(dst, x, y, 3 * z + i,
                    sample_at(pixel + i * from.strides[AXIS_S], dst.type, from.element));
}

IMF_FN int64_t integer_at(const char *at, int element)
{
    if (element == ELEMENT_INT32)
        return LOAD(int32_t, at);
    if (element == ELEMENT_UINT32)
        return LOAD(uint32_t, at);
    const int64_t value = LOAD(int64_t, at);
    return element == ELEMENT_UINT64 && value < 0 ? LARGEST_EXACT + 1 : value;
}

IMF_KERNEL(array_read_wide, (array_part, from), (imf_dst_f32, dst), (uint32_t *, too_large))
{
    const char *pixel = array_pixel(&from, x, y, z);
    for (int i = 0; i < from.planes; i++) {
        const int64_t value = integer_at(pixel + i * from.strides[AXIS_S], from.element);
        IMF_AT(dst, x, y, from.planes * z + i) = (float)(int32_t)value;
        if (value < -LARGEST_EXACT || value > LARGEST_EXACT)
            imf_atomic_max(too_large, 1);
    }
}

IMF_FN void store_sample(char *at, imf_type type, int element, uint32_t raw)
{
    if (type == IMF_U8)
        *(uint8_t *)at = (uint8_t)raw;
    else if (type == IMF_U16)
        *(uint16_t *)at = (uint16_t)(raw ^ (element == ELEMENT_INT16 ? SIGNED_OFFSET : 0));
    else
        *(float *)at = imf_float_from_bits(raw);
}

IMF_POINT_KERNEL(array_write, (array_part, to), (imf_src, src))
{
    char *pixel = array_pixel(&to, x, y, z);
    if (to.planes == 1) {
        store_sample(pixel, src.type, to.element, imf_get_raw(src, x, y, z));
        return;
    }
    for (int i = 0; i < 3; i++)
        store_sample(pixel + i * to.strides[AXIS_S], src.type, to.element,
                     imf_get_raw(src, x, y, 3 * z + i));
}

/* The kernels below copy whole rows at any alignment, at the speed of memory. Each item loads the
 * aligned words that hold its bytes, shifts them into place, and stores an aligned piece.
 *
 * They go from the last row to the first, because filters go from the first to the last: a kernel
 * then starts on the rows that the one before it left in the cache. */

enum { CHUNK_WORDS = CHUNK_BYTES / 4 };

typedef struct __attribute__((aligned(CHUNK_BYTES), may_alias)) chunk {
    uint32_t words[CHUNK_WORDS];
} chunk;

IMF_FN uint32_t shifted(uint32_t low, uint32_t high, int bytes)
{
    return (uint32_t)(((uint64_t)high << 32 | low) >> 8 * bytes);
}

/* Loads `count` words' worth of a row that is aligned to a word, from byte `first`. What lies
 * outside the row comes out arbitrary, and is not read. */
IMF_FN void load_aligned(uint32_t *to, int count, const void *row, int row_bytes, int first)
{
    const uint32_t *words = (const uint32_t *)row;
    const int shift = first & 3, start = (first - shift) / 4, last = (row_bytes - 1) / 4;
    uint32_t low = LOAD(uint32_t, words + imf_clamp(start, 0, last));
    IMF_UNROLL
    for (int i = 0; i < count; i++) {
        const uint32_t high = LOAD(uint32_t, words + imf_clamp(start + i + 1, 0, last));
        to[i] = shifted(low, high, shift);
        low = high;
    }
}

IMF_FN void load_unaligned(uint32_t *to, int count, const char *row, int row_bytes, int first)
{
    const int skipped = (int)((uintptr_t)row % 4);
    load_aligned(to, count, row - skipped, row_bytes + skipped, first + skipped);
}

IMF_FN uint32_t byte_of(const uint32_t *words, int index)
{
    return words[index / 4] >> index % 4 * 8 & 255;
}

/* The byte of a row at which its n-th aligned chunk begins. It is negative for a partial first. */
IMF_FN int chunk_start(const char *row, int n)
{
    return n * CHUNK_BYTES - (int)((uintptr_t)row % CHUNK_BYTES);
}

/* Stores the part of a chunk that falls in the row. */
IMF_FN void store_chunk(char *row, int row_bytes, int first, chunk c)
{
    if (first >= 0 && first + CHUNK_BYTES <= row_bytes) {
        *(chunk *)(row + first) = c;
        return;
    }
    IMF_UNROLL
    for (int i = 0; i < CHUNK_BYTES; i++)
        if (first + i >= 0 && first + i < row_bytes)
            row[first + i] = (char)byte_of(c.words, i);
}

/* For these two, the extent's width counts chunks and its depth planes, which are seen as bytes. */

IMF_FN char *row_of(const array_part *part, int y, int z)
{
    return array_pixel(part, 0, y, z / part->planes) + z % part->planes * part->strides[AXIS_S];
}

IMF_POINT_KERNEL(array_read_rows, (array_part, from), (imf_dst_u8, dst))
{
    const int row = dst.height - 1 - y, plane = dst.depth - 1 - z;
    chunk c;
    load_unaligned(c.words, CHUNK_WORDS, row_of(&from, row, plane), dst.width, x * CHUNK_BYTES);
    ((chunk *)IMF_ROW(dst, row, plane))[x] = c;
}

IMF_POINT_KERNEL(array_write_rows, (array_part, to), (imf_src_u8, src))
{
    const int row = src.height - 1 - y, plane = src.depth - 1 - z;
    char *target = row_of(&to, row, plane);
    const int first = chunk_start(target, x);
    chunk c;
    load_aligned(c.words, CHUNK_WORDS, IMF_ROW(src, row, plane), src.width, first);
    store_chunk(target, src.width, first, c);
}

/* Interleaved 8-bit RGB. The extent's width counts the words of a plane's row. */
IMF_POINT_KERNEL(array_read_rgb8, (array_part, from), (imf_dst_u8, dst))
{
    const int row = dst.height - 1 - y, slice = dst.depth / 3 - 1 - z;
    uint32_t pixels[3];
    load_unaligned(pixels, 3, array_pixel(&from, 0, row, slice), 3 * dst.width, 3 * 4 * x);
    IMF_UNROLL
    for (int color = 0; color < 3; color++) {
        uint32_t word = 0;
        IMF_UNROLL
        for (int i = 0; i < 4; i++)
            word |= byte_of(pixels, 3 * i + color) << 8 * i;
        ((uint32_t *)IMF_ROW(dst, row, 3 * slice + color))[x] = word;
    }
}

/* The extent's width counts the chunks of the array's row. */
IMF_POINT_KERNEL(array_write_rgb8, (array_part, to), (imf_src_u8, src))
{
    const int row = src.height - 1 - y, slice = src.depth / 3 - 1 - z;
    char *target = array_pixel(&to, 0, row, slice);
    const int first = chunk_start(target, x);
    /* The pixel that has the chunk's first byte, rounded down for a negative one too. */
    const int pixel = (int)((unsigned)(first + 3 * CHUNK_BYTES) / 3) - CHUNK_BYTES;

    uint32_t colors[3][2], mixed[CHUNK_WORDS + 1] = {0};
    IMF_UNROLL
    for (int color = 0; color < 3; color++)
        load_aligned(colors[color], 2, IMF_ROW(src, row, 3 * slice + color), src.width, pixel);
    IMF_UNROLL
    for (int i = 0; i < CHUNK_BYTES + 2; i++)
        mixed[i / 4] |= byte_of(colors[i % 3], i / 3) << i % 4 * 8;
    chunk c;
    IMF_UNROLL
    for (int i = 0; i < CHUNK_WORDS; i++)
        c.words[i] = shifted(mixed[i], mixed[i + 1], first - 3 * pixel);
    store_chunk(target, 3 * src.width, first, c);
}
