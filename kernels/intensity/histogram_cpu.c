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

IMF_FN void count_bins(const uint32_t *found, int length, uint32_t *table, int copies)
{
    int i = 0;
    for (; i + 4 <= length; i += 4) {
        IMF_UNROLL
        for (int lane = 0; lane < 4; lane++)
            table[(size_t)found[i + lane] * copies + lane % copies]++;
    }
    for (; i < length; i++)
        table[(size_t)found[i] * copies]++;
}

IMF_TUNED_KERNEL(HISTOGRAM)
{
    if (!masked)
        mask.data = NULL;
    const int copies = histogram_copies(group);
    uint32_t *table = memset(tile.scratch, 0, histogram_scratch_bytes(group));
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int x = tile.x0, length = 0; x < tile.x1; x += length) {
            uint32_t found[CHUNK];
            length = imf_min(tile.x1 - x, CHUNK);
            find_bins(src, mask, bins, group, x, y, length, found);
            if (copies == 1)
                count_bins(found, length, table, 1);
            else
                count_bins(found, length, table, histogram_copies(256));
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
