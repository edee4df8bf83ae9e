/* Otsu's threshold in a disc around each pixel. A thread slides one histogram down a column. */
#include "common/warp.h"
#include "local_threshold.h"

enum { OTSU_THREADS = 64, OTSU_ROWS = 64, VALUES = 256 };

/* A block's histograms are interleaved. */
enum { BIN_STEP = IMF_GPU ? OTSU_THREADS : 1 };

/* The disc is ImageJ's oval of 2 * radius pixels across, so its centre is the pixel's top left
 * corner. Column dx reaches this many pixels above that corner, and as many below. */
IMF_FN int half_column(int dx, int radius)
{
    const float across = (float)dx + 0.5f;
    return (int)(sqrtf((float)(radius * radius) - across * across) + 0.5f);
}

typedef struct sliding_histogram {
    uint16_t *counts;
    int total;
} sliding_histogram;

IMF_FN void count_pixel(sliding_histogram *h, imf_src_u8 src, int x, int y, int z, int change)
{
    if (y >= 0 && y < src.height) {
        h->counts[IMF_AT(src, x, y, z) * BIN_STEP] += change;
        h->total += change;
    }
}

/* The lowest level with the greatest variance between the classes, in Fiji's order of operations.
 * An empty bin ties with the one before it. */
IMF_FN int otsu_level(sliding_histogram h)
{
    const double per_pixel = 1.0 / h.total;
    double mean = 0;
    int first = VALUES, last = 0;
    for (int bin = 0; bin < VALUES; bin++) {
        const int count = h.counts[bin * BIN_STEP];
        if (count) {
            mean += bin * (per_pixel * count);
            first = imf_min(first, bin);
            last = bin;
        }
    }

    double share = 0, moment = 0, greatest = 0;
    int best = 0;
    for (int bin = first; bin <= last; bin++) {
        const double p = per_pixel * h.counts[bin * BIN_STEP];
        share += p;
        moment += bin * p;
        const double gap = mean * share - moment, variance = gap * (gap / (share * (1 - share)));
        best = variance > greatest ? bin : best;
        greatest = variance > greatest ? variance : greatest;
    }
    return best;
}

IMF_TUNED_KERNEL(mask_by_otsu, IMF_BLOCK(OTSU_THREADS, 1), IMF_TILE(OTSU_THREADS, OTSU_ROWS),
                 (imf_src_u8, src), (imf_dst_u8, dst), (int, radius), (local_rule, rule))
{
    BLOCK_SHARED uint16_t counts[VALUES * BIN_STEP];
    BLOCK_SHARED int halves[2 * OTSU_MAX_RADIUS];
    FOR_BLOCK (i, 2 * radius)
        halves[i] = half_column(i - radius, radius);
    block_sync();

    FOR_BLOCK (column, tile.x1 - tile.x0) {
        const int x = tile.x0 + column, left = x - radius;
        const int first = imf_max(-left, 0), end = imf_min(2 * radius, src.width - left);
        sliding_histogram h = {counts + THREAD_INDEX, 0};
        for (int bin = 0; bin < VALUES; bin++)
            h.counts[bin * BIN_STEP] = 0;
        for (int i = first; i < end; i++)
            for (int dy = -halves[i]; dy < halves[i]; dy++)
                count_pixel(&h, src, left + i, tile.y0 + dy, tile.z, 1);

        for (int y = tile.y0; y < tile.y1; y++) {
            const int v = IMF_AT(src, x, y, tile.z);
            IMF_AT(dst, x, y, tile.z) = mask_value(rule, v == 255 || v > otsu_level(h));
            for (int i = first; i < end; i++) {
                count_pixel(&h, src, left + i, y - halves[i], tile.z, -1);
                count_pixel(&h, src, left + i, y + halves[i], tile.z, 1);
            }
        }
    }
}
