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

/* A GPU loads this many samples before it counts any, to have the loads in flight at once. */
enum { BATCH = IMF_GPU ? 4 : 1, NO_SAMPLE = -1 };

IMF_FN int sample_if(bool is_there, const uint8_t *row, int64_t offset)
{
    return is_there ? IMF_LOAD_(row + offset) : NO_SAMPLE;
}

/* NO_SAMPLE gets a weight of 0, which costs a GPU less than a branch. */
IMF_FN void count_batch(sliding_histogram *h, const int samples[BATCH], int change)
{
    IMF_UNROLL
    for (int i = 0; i < BATCH; i++) {
        const int v = samples[i] & (VALUES - 1), weight = samples[i] == NO_SAMPLE ? 0 : change;
        shared_add(&h->words[v / WORD_BINS * WORD_STEP], (uint32_t)weight << v % WORD_BINS * 16);
        h->total += weight;
        h->sum += weight * v;
        if (change > 0) {
            h->first = imf_min(h->first, v);
            h->last = imf_max(h->last, samples[i]);
        }
    }
}

/* `halves` has half_column for each of the disc's columns, which also serves for its rows. */
IMF_FN void count_disc(sliding_histogram *h, imf_src_u8 src, const int *halves, int radius, int x,
                       int y, int z)
{
    for (int dy = -imf_min(radius, y); dy < imf_min(radius, src.height - y); dy++) {
        const uint8_t *centre = &IMF_AT(src, x, y + dy, z);
        const int half = halves[radius + dy], end = imf_min(half, src.width - x);
        for (int dx = -imf_min(half, x); dx < end; dx += BATCH) {
            int samples[BATCH];
            IMF_UNROLL
            for (int i = 0; i < BATCH; i++)
                samples[i] = sample_if(dx + i < end, centre, dx + i);
            count_batch(h, samples, 1);
        }
    }
}

/* Moves the disc down from row y. On a GPU all lanes start at the disc's left, even outside the
 * image, so that they read from the same rows. */
IMF_FN void step_down(sliding_histogram *h, imf_src_u8 src, const int *halves, int radius, int x,
                      int y, int z)
{
    const uint8_t *centre = &IMF_AT(src, x, y, z);
    const int end = imf_min(radius, src.width - x);
    for (int dx = IMF_GPU ? -radius : -imf_min(radius, x); dx < end; dx += BATCH) {
        int leaving[BATCH], coming[BATCH];
        IMF_UNROLL
        for (int i = 0; i < BATCH; i++) {
            const bool is_inside = dx + i >= -x && dx + i < end;
            const int half = is_inside ? halves[radius + dx + i] : src.height + 1;
            leaving[i] = sample_if(half <= y, centre + dx, i - half * src.pitch);
            coming[i] = sample_if(half < src.height - y, centre + dx, i + half * src.pitch);
        }
        count_batch(h, leaving, -1);
        count_batch(h, coming, 1);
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

/* A variance between the classes. A GPU multiplies out sooner than it divides; the CPU does not. */
typedef struct fraction {
    float top, bottom;
} fraction;

IMF_FN fraction fraction_of(float top, int bottom)
{
    const fraction made = {IMF_GPU ? top : top / (float)imf_max(bottom, 1),
                           IMF_GPU ? (float)bottom : 1};
    return made;
}

/* All that matters is on which side of v the greatest variance lies, and floats tell that unless
 * the sides nearly tie. With samples taken from the level nearest the mean, a variance is out by
 * less than (3e-7 * sqrt(total) + 5e-7) of the greatest. */
IMF_FN bool is_above_otsu(sliding_histogram h, int v, int radius)
{
    const int centre = (h.sum + h.total / 2) / h.total;
    const float mean = (float)(h.sum - centre * h.total) / (float)h.total;
    fraction before_v = {0, 1}, best = {0, 1};
    int count = 0, sum = 0;
    for (int word = h.first / WORD_BINS; word <= h.last / WORD_BINS; word++) {
        IMF_UNROLL
        for (int i = 0; i < WORD_BINS; i++) {
            const int bin = WORD_BINS * word + i;
            count += count_in(h, bin);
            sum += count_in(h, bin) * (bin - centre);
            const float gap = bin < h.last ? mean * (float)count - (float)sum : 0;
            const fraction own = fraction_of(gap * gap, count * (h.total - count));
            if (bin == v) {
                before_v = best;
                best.top = 0;
            }
            if (own.top * best.bottom > best.top * own.bottom)
                best = own;
        }
    }
    const float under = before_v.top * best.bottom, over = best.top * before_v.bottom;
    if (fabsf(under - over) > 2e-6f * (float)(radius + 1) * imf_maxf(under, over))
        return under > over;
    return v > otsu_level(h);
}

IMF_TUNED_KERNEL(mask_by_otsu, IMF_BLOCK(OTSU_THREADS, 1), IMF_TILE(OTSU_THREADS, OTSU_ROWS),
                 (imf_src_u8, src), (imf_dst_u8, dst), (int, radius), (local_rule, rule))
{
    BLOCK_SHARED uint32_t words[VALUES / WORD_BINS * WORD_STEP];
    BLOCK_SHARED int halves[2 * OTSU_MAX_RADIUS];
    FOR_BLOCK (i, 2 * radius)
        halves[i] = half_column(i - radius, radius);
    block_sync();

    FOR_BLOCK (column, tile.x1 - tile.x0) {
        const int x = tile.x0 + column;
        sliding_histogram h = {words + THREAD_INDEX, 0, 0, VALUES - 1, 0};
        for (int word = 0; word < VALUES / WORD_BINS; word++)
            h.words[word * WORD_STEP] = 0;
        count_disc(&h, src, halves, radius, x, tile.y0, tile.z);

        for (int y = tile.y0; y < tile.y1; y++) {
            const int v = IMF_AT(src, x, y, tile.z);
            fit_used_bins(&h);
            IMF_AT(dst, x, y, tile.z) = mask_value(rule, v == 255 || is_above_otsu(h, v, radius));
            step_down(&h, src, halves, radius, x, y, tile.z);
        }
    }
}
