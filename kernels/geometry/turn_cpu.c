/* The CPU turns squares of 16 bytes a side in registers, a tile at a time to stay in its cache. */
#include "turn.h"

#if IMF_X86
#include <emmintrin.h>

/* Interleaving the two halves of the rows, once for each bit of the side, transposes them. */
IMF_FN void transpose(__m128i rows[16], int side)
{
    IMF_UNROLL
    for (int round = 1; round < side; round *= 2) {
        __m128i mixed[16];
        IMF_UNROLL
        for (int i = 0; i < side / 2; i++) {
            const __m128i a = rows[i], b = rows[i + side / 2];
            mixed[2 * i] = side == 16  ? _mm_unpacklo_epi8(a, b)
                           : side == 8 ? _mm_unpacklo_epi16(a, b)
                                       : _mm_unpacklo_epi32(a, b);
            mixed[2 * i + 1] = side == 16  ? _mm_unpackhi_epi8(a, b)
                               : side == 8 ? _mm_unpackhi_epi16(a, b)
                                           : _mm_unpackhi_epi32(a, b);
        }
        IMF_UNROLL
        for (int i = 0; i < side; i++)
            rows[i] = mixed[i];
    }
}

/* A tile's rows of integers are too short for the processor to fetch ahead by itself. */
IMF_FN void prefetch_tile_row(imf_src src, int left, int y, int z)
{
    const int64_t size = imf_type_size(src.type);
    for (int64_t byte = 0; src.type != IMF_F32 && byte < TURN_TILE * size; byte += 64)
        __builtin_prefetch((const char *)IMF_ROW(src, y, z) + left * size + byte, 0, 2);
}

/* Turns a whole tile by way of a buffer, because rows a power of two apart would evict each other
 * from the cache. */
IMF_FN void turn_whole_tile(imf_src src, imf_dst dst, int x0, int y0, int z, int clockwise)
{
    const int side = src.type == IMF_U8 ? 16 : src.type == IMF_U16 ? 8 : 4;
    const int vectors = TURN_TILE / side;
    const int64_t size = 16 / side;
    const int left = turn_source_column(src, clockwise ? y0 : y0 + TURN_TILE - 1, clockwise);
    __m128i turned[TURN_TILE * TURN_TILE / 4];
    const int next_x0 = x0 + imf_min(TURN_TILE, dst.width - x0 - TURN_TILE);
    for (int x = 0; x < TURN_TILE; x += side) {
        for (int i = 0; i < side; i++)
            prefetch_tile_row(src, left, turn_source_row(src, next_x0 + x + i, clockwise), z);
        for (int y = 0; y < TURN_TILE; y += side) {
            __m128i rows[16];
            IMF_UNROLL
            for (int i = 0; i < side; i++) {
                const char *row = IMF_ROW(src, turn_source_row(src, x0 + x + i, clockwise), z);
                rows[i] = _mm_loadu_si128((const __m128i *)(row + (left + y) * size));
            }
            transpose(rows, side);
            IMF_UNROLL
            for (int i = 0; i < side; i++)
                turned[(y + i) * vectors + x / side] = rows[i];
        }
    }
    for (int i = 0; i < TURN_TILE; i++)
        memcpy((char *)IMF_ROW(dst, y0 + (clockwise ? i : TURN_TILE - 1 - i), z) + x0 * size,
               &turned[i * vectors], TURN_TILE * size);
}
#endif

IMF_FN void turn_tile(imf_src src, imf_dst dst, imf_rect area, int z, int clockwise)
{
#if IMF_X86
    if (area.width == TURN_TILE && area.height == TURN_TILE) {
        turn_whole_tile(src, dst, area.x, area.y, z, clockwise);
        return;
    }
#endif
    for (int y = area.y; y < area.y + area.height; y++) {
        for (int x = area.x; x < area.x + area.width; x++)
            imf_put_raw(dst, x, y, z,
                        imf_get_raw(src, turn_source_column(src, y, clockwise),
                                    turn_source_row(src, x, clockwise), z));
    }
}

IMF_TUNED_KERNEL(TURN)
{
    for (int y = tile.y0; y < tile.y1; y += TURN_TILE) {
        for (int x = tile.x0; x < tile.x1; x += TURN_TILE) {
            const imf_rect area = {x, y, imf_min(TURN_TILE, tile.x1 - x),
                                   imf_min(TURN_TILE, tile.y1 - y)};
            turn_tile(src, dst, area, tile.z, clockwise);
        }
    }
}
