/* A pixel's fuzziness is concave in its distance from the mean of its class. So while the mean lies
 * between two bins, the fuzziness of the pixels outside them lies above the chord between its
 * values there. Those need no logarithms, but only a table of the fuzziness at each whole distance.
 *
 * The bins are first far apart, and then closer for the levels that may still win. The last few
 * levels are scored with the C library's logarithm, which is quicker than ImageJ's exact one. */
#include "threshold_fuzziness.h"

#include "threshold_bounds.h"

#include <imgfilter/kernel.h>

enum { FIRST_CELLS = 16, NARROWING = 4 };

/* Narrowing the cells once costs about as much as this many logarithms for each bin. */
enum { NARROWING_COST = 2 };

typedef struct huang_search {
    distribution *d;
    bool rounds_means;
    int span;
    const double *table; /* by the distance from a bin, on either side */
    double slack;
    /* A level is open while its bound is no less than `reached`, which some level's score is. */
    double reached;
    int open_levels;
} huang_search;

static double fuzziness_at(const huang_search *s, double distance)
{
    const double x = fabs(distance) / s->span, u = 1 / (1 + x);
    return u > 0.999999 ? 0 : -log(u) - x * u * log(x);
}

static double class_mean(const huang_search *s, int level, bool is_above)
{
    const double mean = is_above ? mean_above(s->d, level) : mean_below(s->d, level);
    return s->rounds_means ? floor(mean + 0.5) : mean;
}

static bool is_open(const huang_search *s, int level)
{
    return s->d->spare[level] >= s->reached;
}

/* Replaces a level's bound by its score, which is right to within the slack. */
static void score(huang_search *s, int level)
{
    const distribution *d = s->d;
    const double means[] = {class_mean(s, level, false), class_mean(s, level, true)};
    double sum = 0;
    for (int bin = d->first; bin <= d->last; bin++)
        if (d->count[bin] > 0)
            sum += d->count[bin] * fuzziness_at(s, bin - means[bin > level]);
    d->spare[level] = s->slack - sum;
    s->reached = fmax(s->reached, -s->slack - sum);
}

/* The fuzziness of the bins from `from` to before `end`, if their mean is the bin `mean`. */
static double fuzziness_about(const huang_search *s, int mean, int from, int end)
{
    enum { LANES = 8 };
    const double *counts = s->d->count + from, *table = s->table + (from - mean);
    double lanes[LANES] = {0}, sum = 0;
    int i = 0;
    for (; i + LANES <= end - from; i += LANES)
        for (int lane = 0; lane < LANES; lane++)
            lanes[lane] += counts[i + lane] * table[i + lane];
    for (; i < end - from; i++)
        sum += counts[i] * table[i];
    for (int lane = 0; lane < LANES; lane++)
        sum += lanes[lane];
    return sum;
}

/* Two bins that a class's mean lies between, and the fuzziness at each of the class's other bins.
 */
typedef struct cell {
    int ends[2];
    double sums[2];
    int from, end; /* the class, so far */
} cell;

static void add_bins(const huang_search *s, cell *c, int from, int end)
{
    const int left_end = imf_min(end, c->ends[0]), right_from = imf_max(from, c->ends[1] + 1);
    for (int side = 0; side < 2; side++) {
        if (from < left_end)
            c->sums[side] += fuzziness_about(s, c->ends[side], from, left_end);
        if (right_from < end)
            c->sums[side] += fuzziness_about(s, c->ends[side], right_from, end);
    }
}

/* Returns a lower bound on the fuzziness of a class, which holds that of the cell's last use. */
static double least_fuzziness(const huang_search *s, cell *c, int width, double mean, int from,
                              int end)
{
    if (mean < c->ends[0] || mean > c->ends[1]) {
        const int low = imf_min((int)mean / width * width, s->d->last - 1);
        *c = (cell){{imf_max(low, s->d->first), imf_min(low + width, s->d->last)}, {0}, from, from};
    }
    add_bins(s, c, from, c->from);
    add_bins(s, c, c->end, end);
    c->from = from;
    c->end = end;
    const double share = (mean - c->ends[0]) / (c->ends[1] - c->ends[0]);
    double sum = c->sums[0] + share * (c->sums[1] - c->sums[0]);
    for (int bin = imf_max(from, c->ends[0]); width == 1 && bin < end && bin <= c->ends[1]; bin++)
        sum += s->d->count[bin] * fuzziness_at(s, bin - mean);
    return sum;
}

/* Bounds the open levels again, and returns the one whose bound is highest. */
static int bound_by_cells(huang_search *s, int width, double *of_lower_class)
{
    const distribution *d = s->d;
    cell lower = {.ends = {-1, -1}}, upper = lower;
    for (int level = d->first; level <= d->last; level++)
        if (is_open(s, level))
            of_lower_class[level] =
                least_fuzziness(s, &lower, width, class_mean(s, level, false), d->first, level + 1);
    int likely = NO_LEVEL;
    for (int level = d->last; level >= d->first; level--) {
        if (!is_open(s, level))
            continue;
        double sum = of_lower_class[level];
        if (level < d->last)
            sum += least_fuzziness(s, &upper, width, class_mean(s, level, true), level + 1,
                                   d->last + 1);
        d->spare[level] = fmin(d->spare[level], s->slack - sum);
        if (likely == NO_LEVEL || d->spare[level] > d->spare[likely])
            likely = level;
    }
    return likely;
}

/* Counts the open levels, and returns the last. */
static int count_open(huang_search *s)
{
    int last = NO_LEVEL;
    s->open_levels = 0;
    for (int level = s->d->first; level <= s->d->last; level++) {
        last = is_open(s, level) ? level : last;
        s->open_levels += is_open(s, level);
    }
    return last;
}

static void make_table(huang_search *s)
{
    double *table = s->d->workspace + s->span;
    for (int distance = 0; distance <= s->span; distance++)
        table[distance] = table[-distance] = fuzziness_at(s, distance);
    s->table = table;
}

static void narrow_down(huang_search *s)
{
    const int64_t used_bins = s->open_levels;
    double *of_lower_class = s->d->workspace + 2 * (ptrdiff_t)s->d->bins;
    int width = 1;
    while (width * NARROWING * FIRST_CELLS <= s->span)
        width *= NARROWING;
    for (; width >= 1 && s->open_levels * used_bins > (int64_t)NARROWING_COST * s->span;
         width /= NARROWING) {
        if (!s->table)
            make_table(s);
        score(s, bound_by_cells(s, width, of_lower_class));
        count_open(s);
    }
}

int bound_huang_scores(distribution *d, bool rounds_means)
{
    if (d->first >= d->last)
        return NO_LEVEL;
    huang_search s = {.d = d,
                      .rounds_means = rounds_means,
                      .span = d->last - d->first,
                      .slack = SCORE_SLACK * d->total,
                      .reached = -INFINITY};
    for (int level = d->first; level <= d->last; level++)
        d->spare[level] = d->count[level] > 0 ? INFINITY : NAN;
    count_open(&s);
    narrow_down(&s);
    for (int level = d->first; level <= d->last && s.open_levels > 1; level++)
        if (is_open(&s, level))
            score(&s, level);

    /* A level before the first used bin also puts all the pixels in one class, and wins the tie. */
    if (d->first > 0)
        d->spare[0] = d->spare[d->last];
    const int last_open = count_open(&s);
    return s.open_levels == 1 && last_open < d->last ? last_open : NO_LEVEL;
}
