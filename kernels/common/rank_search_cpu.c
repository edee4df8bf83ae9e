#include "rank_search.h"

/* Neighbours count in different copies of the table, so that a flat region does not wait on one
 * counter. */
enum { PIECE = 64, COPIES = 8 };

typedef uint32_t digit_table[COPIES][DIGIT_BINS + 1];

/* Finding the bins vectorises, and in the later passes most pieces have nothing to count. */
IMF_FN void count_piece(imf_src src, const uint8_t *inside, int x, int y, int z, int length,
                        rank_search search, int shift, digit_table table)
{
    uint32_t bins[PIECE], least = NO_DIGIT_BIN;
    for (int i = 0; i < length; i++) {
        bins[i] = digit_bin(src.type, imf_get_raw(src, x + i, y, z), search.prefixes, shift);
        least = bins[i] < least ? bins[i] : least;
    }
    if (least == NO_DIGIT_BIN)
        return;
    for (int i = 0; inside && i < length; i++)
        bins[i] = inside[i] ? bins[i] : NO_DIGIT_BIN;
    int i = 0;
    for (; i + COPIES <= length; i += COPIES) {
        IMF_UNROLL
        for (int copy = 0; copy < COPIES; copy++)
            table[copy][bins[i + copy]]++;
    }
    for (; i < length; i++)
        table[0][bins[i]]++;
}

IMF_TUNED_KERNEL(COUNT_DIGITS)
{
    digit_table table = {{0}};
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int x = tile.x0, length = 0; x < tile.x1; x += length) {
            length = imf_min(tile.x1 - x, PIECE);
            count_piece(src, masked ? &IMF_AT(mask, x, y, 0) : NULL, x, y, tile.z, length,
                        searches[tile.z], shift, table);
        }
    }
    for (int bin = 0; bin < DIGIT_BINS; bin++) {
        uint64_t count = 0;
        for (int copy = 0; copy < COPIES; copy++)
            count += table[copy][bin];
        if (count)
            imf_atomic_add64(&counts[(int64_t)tile.z * DIGIT_BINS + bin], count);
    }
}
