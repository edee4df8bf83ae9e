#include "histogram.h"

enum { CHUNK = 1024, WORD_VALUES = 1 << 16 };

/* Finding the bins vectorises, and counting them does not. Samples left out get bin `group`. */
IMF_FN void find_bins(imf_src src, imf_src_u8 mask, binning bins, uint32_t group, int x, int y,
                      int length, uint32_t *restrict found)
{
    if (bins_are_scaled(bins, src.type)) {
        for (int i = 0; i < length; i++)
            found[i] = imf_min(scaled_bin(bins, src.type, imf_get_raw(src, x + i, y, 0)), group);
    } else {
        for (int i = 0; i < length; i++)
            found[i] = imf_get_raw(src, x + i, y, 0);
    }
    if (!mask.data)
        return;
    const uint8_t *inside = &IMF_AT(mask, x, y % mask.height, 0);
    for (int i = 0; i < length; i++)
        found[i] = inside[i] ? found[i] : group;
}

/* `bins` has elements of `size` bytes. */
IMF_FN size_t bin_at(const void *bins, int size, int i)
{
    return size == 1   ? ((const uint8_t *)bins)[i]
           : size == 2 ? ((const uint16_t *)bins)[i]
                       : ((const uint32_t *)bins)[i];
}

/* Each copy of the table has a bin more than `group`. */
IMF_FN void tally(const void *bins, int size, int length, uint32_t *restrict table, int group)
{
    int i = 0;
    for (; i + 8 <= length; i += 8) {
        IMF_UNROLL
        for (int lane = 0; lane < 8; lane++)
            table[bin_at(bins, size, i + lane) + lane % histogram_copies(group) * (group + 1)]++;
    }
    for (; i < length; i++)
        table[bin_at(bins, size, i)]++;
}

IMF_FN void add_table(uint64_t *counts, const uint32_t *table, int group)
{
    for (int bin = 0; bin < group; bin++) {
        uint64_t count = 0;
        for (int copy = 0; copy < histogram_copies(group); copy++)
            count += table[bin + copy * (group + 1)];
        if (count)
            imf_atomic_add64(&counts[bin], count);
    }
}

IMF_TUNED_KERNEL(HISTOGRAM)
{
    if (!masked)
        mask.data = NULL;
    counts = enter_plane(tile, &src, counts);
    bins = resolve_binning(bins, src.type, counts);
    uint32_t *table = memset(tile.scratch, 0, histogram_scratch_bytes(group));
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int x = tile.x0, length = 0; x < tile.x1; x += length) {
            length = imf_min(tile.x1 - x, CHUNK);
            if (!masked && !bins_are_scaled(bins, src.type)) {
                const int size = src.type == IMF_U8 ? 1 : 2;
                tally((const char *)IMF_ROW(src, y, 0) + (size_t)x * size, size, length, table,
                      greatest_sample(src.type) + 1);
                continue;
            }
            uint32_t found[CHUNK];
            find_bins(src, mask, bins, group, x, y, length, found);
            if (group == WORD_VALUES)
                tally(found, sizeof *found, length, table, WORD_VALUES);
            else
                tally(found, sizeof *found, length, table, SCALED_BINS);
        }
    }
    add_table(counts, table, group);
}

/* A histogram that is right up to `low` and from `high` on. Other samples may be counted in the bin
 * after `low`, which is quicker. The scratch is that of `histogram`. */
IMF_TUNED_KERNEL(count_tails, IMF_BLOCK(1, 1), IMF_TILE(512, 256), (imf_src_u16, src), (int, low),
                 (int, high), (uint64_t *, counts))
{
    enum { PIECE = 32 };
    const uint16_t first = (uint16_t)(low + 1), between = (uint16_t)(high - low - 1);
    uint32_t *table = memset(tile.scratch, 0, histogram_scratch_bytes(WORD_VALUES));
    uint32_t passed_over = 0;
    for (int y = tile.y0; y < tile.y1; y++) {
        const uint16_t *row = IMF_ROW(src, y, 0);
        int x = tile.x0;
        for (; tile.x1 - x >= PIECE; x += PIECE) {
            uint16_t farthest = 0;
#pragma GCC unroll 1
            for (int i = 0; i < PIECE; i++) {
                const uint16_t offset = (uint16_t)(row[x + i] - first);
                farthest = offset > farthest ? offset : farthest;
            }
            if (farthest < between)
                passed_over += PIECE;
            else
                tally(row + x, sizeof *row, PIECE, table, WORD_VALUES);
        }
        tally(row + x, sizeof *row, tile.x1 - x, table, WORD_VALUES);
    }
    table[first] += passed_over;
    add_table(counts, table, WORD_VALUES);
}
