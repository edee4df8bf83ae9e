#include "plain_clahe.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_BINS = 1024 };

typedef struct curve {
    float share[MOST_BINS];
} curve;

static int bin_at(const memory_image *in, int x, int y, int bins)
{
    return (int)(sample_at(in, x, y, 0) / 255 * (float)(bins - 1) + 0.5f);
}

static void clip(int *counts, int bins, int limit)
{
    for (int before = -1, excess = 0; excess != before;) {
        before = excess;
        excess = 0;
        for (int i = 0; i < bins; i++)
            excess += counts[i] > limit ? counts[i] - limit : 0;
        for (int i = 0; i < bins; i++)
            counts[i] = (counts[i] > limit ? limit : counts[i]) + excess / bins;
        if (excess % bins)
            for (int step = (bins - 1) / (excess % bins), i = step / 2; i < bins; i += step)
                counts[i]++;
    }
}

static void find_curve(curve *to, const memory_image *in, int x, int y, clahe_settings s)
{
    const int reach = s.block / 2;
    int counts[MOST_BINS] = {0}, pixels = 0;
    for (int v = y > reach ? y - reach : 0; v <= y + reach && v < shape_of(in)->height; v++)
        for (int u = x > reach ? x - reach : 0; u <= x + reach && u < shape_of(in)->width;
             u++, pixels++)
            counts[bin_at(in, u, v, s.bins)]++;
    const float most = s.fast ? s.slope * (float)s.block * (float)s.block : s.slope * (float)pixels;
    clip(counts, s.bins, (int)(most / (float)(s.bins - 1) + 0.5f));

    int base = counts[0];
    for (int i = 1; i < s.bins; i++) {
        counts[i] += counts[i - 1];
        base = base ? base : counts[i];
    }
    for (int i = 0; i < s.bins; i++)
        to->share[i] = (float)(counts[i] - base) / (float)(counts[s.bins - 1] - base);
}

typedef struct grid_side {
    int count, points[256];
} grid_side;

static grid_side side_of(int length, int block)
{
    grid_side side = {0};
    const int reach = block / 2, spare = length % block;
    if (spare > 1)
        side.points[side.count++] = reach + 1;
    for (int i = 0; i < length / block; i++)
        side.points[side.count++] = i * block + reach + 1 + spare / 2;
    if (spare > 0)
        side.points[side.count++] = length - reach - 1;
    return side;
}

typedef struct between {
    int before, after;
    float weight;
} between;

static between points_around(const grid_side *side, int at)
{
    int i = side->count - 1;
    while (i >= 0 && at < side->points[i])
        i--;
    if (i < 0 || i == side->count - 1)
        return (between){i < 0 ? 0 : i, i < 0 ? 0 : i, 1};
    const int start = side->points[i], end = side->points[i + 1];
    return (between){i, i + 1, (float)(end - at) / (float)(end - start)};
}

static float mix(between at, float before, float after)
{
    return at.before == at.after ? before : at.weight * before + (1 - at.weight) * after;
}

static void store(memory_image *out, int x, int y, float share)
{
    set_sample(out, x, y, 0, fminf(fmaxf(floorf(share * 255 + 0.5f), 0), 255));
}

static void equalize_by_grid(memory_image *out, const memory_image *in, clahe_settings s)
{
    const int width = shape_of(in)->width, height = shape_of(in)->height;
    const grid_side across = side_of(width, s.block), down = side_of(height, s.block);
    curve *curves = calloc((size_t)across.count * down.count + 1, sizeof *curves);
    for (int i = 0; i < across.count * down.count; i++)
        find_curve(&curves[i], in, across.points[i % across.count], down.points[i / across.count],
                   s);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const between u = points_around(&across, x), v = points_around(&down, y);
            const curve *above = &curves[v.before * across.count],
                        *below = &curves[v.after * across.count];
            const int bin = bin_at(in, x, y, s.bins);
            store(out, x, y,
                  mix(v, mix(u, above[u.before].share[bin], above[u.after].share[bin]),
                      mix(u, below[u.before].share[bin], below[u.after].share[bin])));
        }
    }
    free(curves);
}

memory_image *plain_clahe(const memory_image *in, clahe_settings settings)
{
    const int width = shape_of(in)->width, height = shape_of(in)->height;
    memory_image *out = new_image(IMF_U8, width, height, 1);
    if (settings.fast) {
        equalize_by_grid(out, in, settings);
        return out;
    }
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            curve own;
            find_curve(&own, in, x, y, settings);
            store(out, x, y, own.share[bin_at(in, x, y, settings.bins)]);
        }
    }
    return out;
}
