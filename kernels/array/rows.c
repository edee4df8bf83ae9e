/* Copies whole rows between planes and an array, at any alignment and at the speed of memory. An
 * item loads the aligned words that hold its bytes, shifts them into place, and stores an aligned
 * piece. It does so for ITEM_ROWS rows, with all the loads first, so that enough are in flight.
 *
 * The kernels go from the last row to the first, because filters go from the first to the last:
 * each then starts on the rows that the one before it left in the cache. */
#include "array/part.h"

#include <imgfilter/kernel.h>

enum { CHUNK_WORDS = CHUNK_BYTES / 4 };

typedef struct __attribute__((aligned(CHUNK_BYTES), may_alias)) chunk {
    uint32_t words[CHUNK_WORDS];
} chunk;

/* Each hexadecimal digit of `places` picks a byte of the result from the eight of `low` and `high`.
 */
IMF_FN uint32_t pick_bytes(uint32_t low, uint32_t high, uint32_t places)
{
#if IMF_GPU
    return __byte_perm(low, high, places);
#else
    uint32_t picked = 0;
    for (int i = 0; i < 4; i++)
        picked |= (uint32_t)(((uint64_t)high << 32 | low) >> 8 * (places >> 4 * i & 7) & 255)
                  << 8 * i;
    return picked;
#endif
}

IMF_FN uint32_t shifted(uint32_t low, uint32_t high, int bytes)
{
    return (uint32_t)(((uint64_t)high << 32 | low) >> 8 * (bytes & 3));
}

/* A row's bytes, with whether an item is so near either end that it must keep within them. */
typedef struct row_view {
    char *start;
    int bytes;
    bool is_near_end;
} row_view;

/* Whether the item for a row's x-th piece of `size` bytes may reach past either end. */
IMF_FN bool is_near_end(int x, int size, int row_bytes)
{
    return x == 0 || (x + 3) * size > row_bytes;
}

/* Loads `count` words' worth from byte `first`. What lies outside the row comes out arbitrary. */
IMF_FN void load_words(uint32_t *to, int count, row_view row, int first)
{
    const int shift = ((int)(uintptr_t)row.start + first) & 3;
    uint32_t words[CHUNK_WORDS + 1];
    IMF_UNROLL
    for (int i = 0; i <= count; i++) {
        const int at = first - shift + 4 * i;
        const bool has_any = !row.is_near_end || (at > -4 && at < row.bytes);
        words[i] = has_any ? IMF_LOAD_((const uint32_t *)(row.start + (first - shift)) + i) : 0;
    }
    IMF_UNROLL
    for (int i = 0; i < count; i++)
        to[i] = shifted(words[i], words[i + 1], shift);
}

/* The byte at which a row's x-th aligned chunk begins. It is negative for a partial first one. */
IMF_FN int chunk_start(row_view row, int x)
{
    return x * CHUNK_BYTES - (int)((uintptr_t)row.start % CHUNK_BYTES);
}

IMF_FN void store_chunk(row_view row, int x, chunk c)
{
    const int first = chunk_start(row, x);
    if (!row.is_near_end || (first >= 0 && first + CHUNK_BYTES <= row.bytes)) {
        *(chunk *)(row.start + first) = c;
        return;
    }
    IMF_UNROLL
    for (int i = 0; i < CHUNK_BYTES; i++)
        if (first + i >= 0 && first + i < row.bytes)
            row.start[first + i] = (char)(c.words[i / 4] >> i % 4 * 8);
}

/* The rows of one plane that an item copies. */
typedef struct item_rows {
    char *top;
    int64_t pitch;
    int last, bytes;
} item_rows;

/* The last item repeats row 0 if it has too few, which does no harm. */
IMF_FN row_view row_at(item_rows rows, int i, bool near_end)
{
    const row_view row = {rows.top + imf_max(rows.last - i, 0) * rows.pitch, rows.bytes, near_end};
    return row;
}

#define ROWS_OF_PLANE(planes, y, z)                                                                \
    {                                                                                              \
        (char *)IMF_ROW(planes, 0, z), (planes).pitch, (planes).height - 1 - (y)*ITEM_ROWS,        \
            (planes).width                                                                         \
    }

/* NOLINTBEGIN(bugprone-macro-parentheses): a declaration */
#define FOR_ROWS(i)                                                                                \
    IMF_UNROLL                                                                                     \
    for (int i = 0; i < ITEM_ROWS; i++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* For the next two kernels, the extent's depth counts planes, which are seen as bytes. */

IMF_FN item_rows rows_of_array(const array_part *part, item_rows like, int plane)
{
    like.top = array_pixel(part, 0, 0, plane / part->planes) +
               plane % part->planes * part->strides[AXIS_S];
    like.pitch = part->strides[AXIS_Y];
    return like;
}

IMF_FN void copy_chunks(item_rows to, item_rows from, int x, bool near_end)
{
    chunk chunks[ITEM_ROWS];
    FOR_ROWS (i)
        load_words(chunks[i].words, CHUNK_WORDS, row_at(from, i, near_end),
                   chunk_start(row_at(to, i, near_end), x));
    FOR_ROWS (i)
        store_chunk(row_at(to, i, near_end), x, chunks[i]);
}

/* Here and below, the two calls let the compiler make a lean copy for the middle of a row. */
IMF_FN void copy_rows(item_rows to, item_rows from, int x)
{
    if (is_near_end(x, CHUNK_BYTES, to.bytes))
        copy_chunks(to, from, x, true);
    else
        copy_chunks(to, from, x, false);
}

IMF_KERNEL(array_read_rows, (array_part, from), (imf_dst_u8, dst))
{
    const int plane = dst.depth - 1 - z;
    const item_rows to = ROWS_OF_PLANE(dst, y, plane);
    copy_rows(to, rows_of_array(&from, to, plane), x);
}

IMF_KERNEL(array_write_rows, (array_part, to), (imf_src_u8, src))
{
    const int plane = src.depth - 1 - z;
    const item_rows from = ROWS_OF_PLANE(src, y, plane);
    copy_rows(rows_of_array(&to, from, plane), from, x);
}

/* Interleaved 8-bit RGB. `red` is the first of three planes, which are `stride` apart. */

IMF_FN void split_words(item_rows red, int64_t stride, item_rows from, int x, bool near_end)
{
    uint32_t pixels[ITEM_ROWS][3];
    FOR_ROWS (i)
        load_words(pixels[i], 3, row_at(from, i, near_end), 3 * 4 * x);
    FOR_ROWS (i) {
        const uint32_t *p = pixels[i];
        char *to = row_at(red, i, near_end).start + 4 * (int64_t)x;
        *(uint32_t *)to = pick_bytes(pick_bytes(p[0], p[1], 0x630), p[2], 0x5210);
        *(uint32_t *)(to + stride) = pick_bytes(pick_bytes(p[0], p[1], 0x741), p[2], 0x6210);
        *(uint32_t *)(to + 2 * stride) = pick_bytes(pick_bytes(p[0], p[1], 0x52), p[2], 0x7410);
    }
}

/* The extent's width counts the words of a plane's row. */
IMF_KERNEL(array_read_rgb8, (array_part, from), (imf_dst_u8, dst))
{
    const int slice = dst.depth / 3 - 1 - z;
    const item_rows red = ROWS_OF_PLANE(dst, y, 3 * slice);
    const item_rows pixels = {array_pixel(&from, 0, 0, slice), from.strides[AXIS_Y], red.last,
                              3 * red.bytes};
    if (is_near_end(x, 4, dst.width))
        split_words(red, dst.stride, pixels, x, true);
    else
        split_words(red, dst.stride, pixels, x, false);
}
