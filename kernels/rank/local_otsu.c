/* Otsu's threshold in a disc around each pixel. A thread slides one histogram down a column. */
#include "common/warp.h"
#include "local_threshold.h"

enum { OTSU_THREADS = 64, OTSU_ROWS = 64, VALUES = 256 };

/* On a GPU a word has the counts of two bins, and a block's histograms are interleaved. */
enum { WORD_BINS = IMF_GPU ? 2 : 1, WORD_STEP = IMF_GPU ? OTSU_THREADS : 1 };

/* The disc is ImageJ's oval of 2 * radius pixels across, so its centre is the pixel's top left
 * corner. Column dx reaches this many pixels above that corner, and as many below. */
IMF_FN int half_column(int dx, int radius)
{
    const float across = (float)dx + 0.5f;
    return (int)(sqrtf((float)(radius * radius) - across * across) + 0.5f);
}

typedef struct sliding_histogram {
    uint32_t *words;
    int total, sum;  /* of the counts, and of the samples */
    int first, last; /* no bin outside these is used */
} sliding_histogram;

IMF_FN int count_in(sliding_histogram h, uint32_t bin)
{
    return (int)(h.words[bin / WORD_BINS * WORD_STEP] >> bin % WORD_BINS * 16 & 0xffff);
}

/* It does not wait for the bin, so that a GPU has many samples in flight. */
IMF_FN void count_sample(sliding_histogram *h, const uint8_t *sample, int change)
{
    const int v = IMF_LOAD_(sample);
    shared_add(&h->words[v / WORD_BINS * WORD_STEP], (uint32_t)change << v % WORD_BINS * 16);
    h->total += change;
    h->sum += change * v;
    if (change > 0) {
        h->first = imf_min(h->first, v);
        h->last = imf_max(h->last, v);
    }
}

/* The columns of the disc that lie in the image, from column `left` of the image. */
typedef struct disc_columns {
    int left, count;
    const int *halves;
    const int64_t *half_bytes; /* the same, times the pitch */
} disc_columns;

IMF_FN void count_disc(sliding_histogram *h, imf_src_u8 src, disc_columns columns, int y, int z)
{
    for (int i = 0; i < columns.count; i++) {
        const int above = imf_min(columns.halves[i], y);
        const int below = imf_min(columns.halves[i], src.height - y);
        const uint8_t *sample = &IMF_AT(src, columns.left + i, y - above, z);
        for (int row = 0; row < above + below; row++, sample += src.pitch)
            count_sample(h, sample, 1);
    }
}

/* Moves the disc down from row y. With `is_inside`, it passes neither the top nor the bottom. */
IMF_FN void step_down(sliding_histogram *h, imf_src_u8 src, disc_columns columns, int y, int z,
                      bool is_inside)
{
    const uint8_t *row = &IMF_AT(src, columns.left, y, z);
    for (int i = 0; i < columns.count; i++) {
        if (is_inside || columns.halves[i] <= y)
            count_sample(h, row + i - columns.half_bytes[i], -1);
        if (is_inside || columns.halves[i] < src.height - y)
            count_sample(h, row + i + columns.half_bytes[i], 1);
    }
}

IMF_FN void fit_used_bins(sliding_histogram *h)
{
    while (h->first < h->last && !count_in(*h, h->first))
        h->first++;
    while (h->first < h->last && !count_in(*h, h->last))
        h->last--;
}

/* The lowest level with the greatest variance between the classes, in Fiji's order of operations.
 * An empty bin ties with the one before it. */
IMF_FN int otsu_level(sliding_histogram h)
{
    const double per_pixel = 1.0 / h.total;
    double mean = 0;
    for (int bin = h.first; bin <= h.last; bin++)
        if (count_in(h, bin))
            mean += bin * (per_pixel * count_in(h, bin));

    double share = 0, moment = 0, greatest = 0;
    int best = 0;
    for (int bin = h.first; bin <= h.last; bin++) {
        if (!count_in(h, bin))
            continue;
        const double p = per_pixel * count_in(h, bin);
        share += p;
        moment += bin * p;
        const double gap = mean * share - moment, variance = gap * (gap / (share * (1 - share)));
        best = variance > greatest ? bin : best;
        greatest = variance > greatest ? variance : greatest;
    }
    return best;
}

IMF_FN float rough_quotient(float a, float b)
{
#if IMF_GPU
    return __fdividef(a, b);
#else
    return a / b;
#endif
}

/* All that matters is on which side of v the greatest variance lies, and floats tell that unless
 * the sides nearly tie. With samples taken from the level nearest the mean, a variance is out by
 * less than (3e-7 * sqrt(total) + 5e-7) of the greatest. */
IMF_FN bool is_above_otsu(sliding_histogram h, int v, int radius)
{
    const int centre = (h.sum + h.total / 2) / h.total;
    const float mean = (float)(h.sum - centre * h.total) / (float)h.total;
    float under = 0, over = 0;
    int count = 0, sum = 0;
    for (int word = h.first / WORD_BINS; word <= h.last / WORD_BINS; word++) {
        IMF_UNROLL
        for (int i = 0; i < WORD_BINS; i++) {
            const int bin = WORD_BINS * word + i;
            count += count_in(h, bin);
            sum += count_in(h, bin) * (bin - centre);
            const float gap = mean * (float)count - (float)sum;
            const int pairings = count * (h.total - count);
            const float variance = pairings ? rough_quotient(gap * gap, (float)pairings) : 0;
            under = imf_maxf(under, bin < v ? variance : 0);
            over = imf_maxf(over, bin < v ? 0 : variance);
        }
    }
    if (fabsf(under - over) > 2e-6f * (float)(radius + 1) * imf_maxf(under, over))
        return under > over;
    return v > otsu_level(h);
}

IMF_TUNED_KERNEL(mask_by_otsu, IMF_BLOCK(OTSU_THREADS, 1), IMF_TILE(OTSU_THREADS, OTSU_ROWS),
                 (imf_src_u8, src), (imf_dst_u8, dst), (int, radius), (local_rule, rule))
{
    BLOCK_SHARED uint32_t words[VALUES / WORD_BINS * WORD_STEP];
    BLOCK_SHARED int halves[2 * OTSU_MAX_RADIUS];
    BLOCK_SHARED int64_t half_bytes[2 * OTSU_MAX_RADIUS];
    FOR_BLOCK (i, 2 * radius) {
        halves[i] = half_column(i - radius, radius);
        half_bytes[i] = halves[i] * src.pitch;
    }
    block_sync();

    FOR_BLOCK (column, tile.x1 - tile.x0) {
        const int x = tile.x0 + column, left = x - radius;
        const int first = imf_max(-left, 0), end = imf_min(2 * radius, src.width - left);
        const disc_columns columns = {left + first, end - first, halves + first,
                                      half_bytes + first};
        sliding_histogram h = {words + THREAD_INDEX, 0, 0, VALUES - 1, 0};
        for (int word = 0; word < VALUES / WORD_BINS; word++)
            h.words[word * WORD_STEP] = 0;
        count_disc(&h, src, columns, tile.y0, tile.z);

        for (int y = tile.y0; y < tile.y1; y++) {
            const int v = IMF_AT(src, x, y, tile.z);
            fit_used_bins(&h);
            IMF_AT(dst, x, y, tile.z) = mask_value(rule, v == 255 || is_above_otsu(h, v, radius));
            if (y >= radius && y < src.height - radius)
                step_down(&h, src, columns, y, tile.z, true);
            else
                step_down(&h, src, columns, y, tile.z, false);
        }
    }
}
