#include "histogram.h"

enum { CHUNK = 1024 };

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
    if (mask.data)
        for (int i = 0; i < length; i++)
            found[i] = IMF_AT(mask, x + i, y, 0) ? found[i] : group;
}

/* `bins` has elements of `size` bytes. */
IMF_FN size_t bin_at(const void *bins, int size, int i)
{
    return size == 1   ? ((const uint8_t *)bins)[i]
           : size == 2 ? ((const uint16_t *)bins)[i]
                       : ((const uint32_t *)bins)[i];
}

IMF_FN void tally(const void *bins, int size, int length, uint32_t *restrict table, int copies)
{
    int i = 0;
    for (; i + 8 <= length; i += 8) {
        IMF_UNROLL
        for (int lane = 0; lane < 8; lane++)
            table[bin_at(bins, size, i + lane) * copies + lane % copies]++;
    }
    for (; i < length; i++)
        table[bin_at(bins, size, i) * copies]++;
}

IMF_TUNED_KERNEL(HISTOGRAM)
{
    if (!masked)
        mask.data = NULL;
    counts = enter_plane(tile, &src, counts);
    bins = resolve_binning(bins, src.type, counts);
    const int copies = histogram_copies(group);
    uint32_t *table = memset(tile.scratch, 0, histogram_scratch_bytes(group));
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int x = tile.x0, length = 0; x < tile.x1; x += length) {
            length = imf_min(tile.x1 - x, CHUNK);
            if (!masked && !bins_are_scaled(bins, src.type)) {
                const int size = src.type == IMF_U8 ? 1 : 2;
                tally((const char *)IMF_ROW(src, y, 0) + (size_t)x * size, size, length, table,
                      histogram_copies(greatest_sample(src.type) + 1));
                continue;
            }
            uint32_t found[CHUNK];
            find_bins(src, mask, bins, group, x, y, length, found);
            if (copies == 1)
                tally(found, sizeof *found, length, table, 1);
            else
                tally(found, sizeof *found, length, table, histogram_copies(256));
        }
    }
    for (int bin = 0; bin < group; bin++) {
        uint64_t count = 0;
        for (int copy = 0; copy < copies; copy++)
            count += table[bin * copies + copy];
        if (count)
            imf_atomic_add64(&counts[bin], count);
    }
}
