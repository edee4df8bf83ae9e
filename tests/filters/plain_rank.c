#include "plain_rank.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

typedef struct window {
    plain_plane image;
    int limit, reach;
    float *samples; /* in raster order */
    int count;
} window;

typedef struct sums {
    double sum, squares;
    bool restart;
} sums;

static int half_width(const window *w, int dy)
{
    return (int)sqrt(w->limit - dy * dy);
}

static void gather(window *w, int x, int y)
{
    w->count = 0;
    for (int dy = -w->reach; dy <= w->reach; dy++)
        for (int half = half_width(w, dy), dx = -half; dx <= half; dx++)
            w->samples[w->count++] = *plain_at(w->image, x + dx, y + dy);
}

static sums full_sums(const window *w)
{
    sums total = {0};
    for (int i = 0; i < w->count; i++) {
        total.sum += w->samples[i];
        total.squares += (double)w->samples[i] * w->samples[i];
    }
    return total;
}

static sums slid_sums(const window *w, sums before, int x, int y)
{
    sums change = {0};
    for (int dy = -w->reach; dy <= w->reach; dy++) {
        const double left = *plain_at(w->image, x - half_width(w, dy) - 1, y + dy);
        const double came = *plain_at(w->image, x + half_width(w, dy), y + dy);
        change.sum = change.sum - left + came;
        change.squares = change.squares - left * left + came * came;
    }
    const double sum = before.sum + change.sum;
    return (sums){sum, before.squares + change.squares, isnan(sum)};
}

static int compare_floats(const void *a, const void *b)
{
    const float x = *(const float *)a, y = *(const float *)b;
    return (x > y) - (x < y);
}

static float median_of(window *w, float own)
{
    if (isnan(own))
        return own;
    int count = 0;
    for (int i = 0; i < w->count; i++)
        if (!isnan(w->samples[i]))
            w->samples[count++] = w->samples[i];
    qsort(w->samples, count, sizeof(float), compare_floats);
    return fminf(fmaxf(own, w->samples[(count - 1) / 2]), w->samples[count / 2]);
}

static float result_of(window *w, sums total, float own, rank_step step)
{
    if (step.kind == MEAN)
        return (float)(total.sum / w->count);
    if (step.kind == VARIANCE) {
        const float v = (float)((total.squares - total.sum * total.sum / w->count) / w->count);
        return v < 0 ? 0 : v;
    }
    if (step.kind == MINIMUM || step.kind == MAXIMUM) {
        float best = step.kind == MINIMUM ? FLT_MAX : -FLT_MAX;
        for (int i = 0; i < w->count; i++)
            best = step.kind == MINIMUM ? fminf(best, w->samples[i]) : fmaxf(best, w->samples[i]);
        return best;
    }
    const float median = median_of(w, own);
    const bool far = step.dark ? own + step.threshold < median : step.threshold - own < -median;
    return step.kind == MEDIAN || far ? median : own;
}

void plain_rank(plain_plane in, plain_plane out, imf_rect area, rank_step step)
{
    double radius = step.radius;
    if (radius >= 1.5 && radius < 1.75)
        radius = 1.75;
    if (radius >= 2.5 && radius < 2.85)
        radius = 2.85;
    window w = {.image = in, .limit = (int)(radius * radius) + 1};
    w.reach = half_width(&w, 0);
    w.samples = new_plain_plane(2 * w.reach + 1, 2 * w.reach + 1).samples;

    for (int y = area.y; y < area.y + area.height; y++) {
        sums total = {.restart = true};
        for (int x = area.x; x < area.x + area.width; x++) {
            gather(&w, x, y);
            total = total.restart || w.reach == 1 ? full_sums(&w) : slid_sums(&w, total, x, y);
            *plain_at(out, x, y) = result_of(&w, total, *plain_at(in, x, y), step);
        }
    }
    free(w.samples);
}
