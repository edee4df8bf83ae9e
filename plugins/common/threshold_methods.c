/* The methods of ImageJ's AutoThresholder, and those that Fiji's Auto Threshold has in their place.
 * Each takes a histogram and gives a level, the last bin of the lower class. The comment on a
 * method says which level that is. */
#include "threshold_methods.h"

#include "threshold_entropy.h"
#include "threshold_peaks.h"

#include <imgfilter/kernel.h>

/* Computes the shares, running sums and used bins of a distribution from its counts. */
static void accumulate(distribution *d)
{
    double count = 0, moment = 0, share = 0;
    d->first = d->bins;
    d->last = -1;
    for (int bin = 0; bin < d->bins; bin++) {
        d->count_to[bin] = count += d->count[bin];
        d->moment_to[bin] = moment += bin * d->count[bin];
        if (d->count[bin] > 0) {
            d->first = imf_min(d->first, bin);
            d->last = bin;
        }
    }
    d->total = count;
    for (int bin = 0; bin < d->bins; bin++) {
        d->share[bin] = d->count[bin] / count;
        d->share_to[bin] = share += d->share[bin];
    }
}

static int tallest_bin(const distribution *d)
{
    int tallest = 0;
    for (int bin = 1; bin < d->bins; bin++)
        if (d->count[bin] > d->count[tallest])
            tallest = bin;
    return tallest;
}

/* Wraps a whole number as one of ImageJ's 32-bit variables would. */
static int32_t wrapped(double whole)
{
    return (int32_t)(uint32_t)(int64_t)whole;
}

static int nearest(double v)
{
    return imf_trunc(floor(v + 0.5));
}

static int mean_level(distribution *d)
{
    return (int)(d->moment_to[d->top] / d->total);
}

/* The level that comes nearest to halving the pixels. */
static int percentile_level(distribution *d)
{
    int best = 0;
    for (int level = 1; level < d->bins; level++)
        if (fabs(d->count_to[level] / d->total - 0.5) < fabs(d->count_to[best] / d->total - 0.5))
            best = level;
    return best;
}

/* The last level with the greatest variance between the two classes. */
static int otsu_level(distribution *d)
{
    int best = 0;
    double greatest = 0;
    for (int level = 1; level < d->top; level++) {
        const double below = d->count_to[level], pairs = below * (d->total - below);
        const double gap = below / d->total * d->moment_to[d->top] - d->moment_to[level];
        const double variance = pairs > 0 ? gap * gap / pairs : 0;
        if (variance >= greatest) {
            greatest = variance;
            best = level;
        }
    }
    return best;
}

/* The first level with the greatest variance, in Fiji's order of operations. */
static int fiji_otsu_level(distribution *d)
{
    const double per_pixel = 1 / d->total;
    double mean = 0, share = 0, moment = 0, greatest = 0;
    for (int bin = 0; bin < d->bins; bin++)
        mean += bin * (per_pixel * d->count[bin]);
    int best = NO_LEVEL;
    for (int level = 0; level < d->bins; level++) {
        const double p = per_pixel * d->count[level];
        share += p;
        moment += level * p;
        const double gap = mean * share - moment, variance = gap * (gap / (share * (1 - share)));
        if (variance > greatest) {
            greatest = variance;
            best = level;
        }
    }
    return best;
}

/* The level midway between the two classes' means. */
static int fiji_default_level(distribution *d)
{
    if (d->first >= d->last)
        return d->bins / 2;
    for (int level = d->first;; level++) {
        const double middle = (mean_below(d, level) + mean_above(d, level)) / 2;
        if (level + 2 > middle || level + 2 >= d->last)
            return nearest(middle);
    }
}

/* The level of fiji_default, with the first and last bins left out. */
static int ij_isodata_level(distribution *d)
{
    d->count[0] = d->count[d->top] = 0;
    accumulate(d);
    return fiji_default_level(d);
}

/* The level of ij_isodata, after lowering a bin that is more than twice as tall as any other. */
static int default_level(distribution *d)
{
    const int tallest = tallest_bin(d);
    const double height = d->count[tallest];
    d->count[tallest] = 0;
    const double second = d->count[tallest_bin(d)];
    d->count[tallest] = second > 0 && height > 2 * second ? floor(1.5 * second) : height;
    return ij_isodata_level(d);
}

/* The first level that lies midway between the two classes' means. Fiji truncates both, and ImageJ
 * only the lower. */
static int first_midway_level(const distribution *d, bool as_fiji)
{
    int start = 1;
    while (start < d->bins && d->count[start] == 0)
        start++;
    for (int level = start + 1; level < d->top && d->count_to[level] < d->total; level++) {
        const double moment = d->moment_to[level - 1];
        const double below = trunc((as_fiji ? moment : wrapped(moment)) / d->count_to[level - 1]);
        const double above = as_fiji ? trunc(mean_above(d, level)) : mean_above(d, level);
        if (level == nearest((below + above) / 2))
            return level;
    }
    return NO_LEVEL;
}

static int isodata_level(distribution *d)
{
    return first_midway_level(d, false);
}

static int fiji_isodata_level(distribution *d)
{
    return first_midway_level(d, true);
}

/* The level of least cross entropy. It moves to the logarithmic mean of the classes' means until it
 * stops changing. */
static int li_level(distribution *d)
{
    double estimate = d->moment_to[d->top] / d->total;
    for (int round = 0;; round++) {
        const int level = imf_trunc(estimate + 0.5);
        const double below = mean_below(d, level), above = mean_above(d, level);
        const int next = imf_trunc((below - above) / (imf_log(below) - imf_log(above)) + 0.5);
        if (fabs(next - estimate) <= 0.5 || round == MAX_ROUNDS)
            return level;
        estimate = next;
    }
}

typedef struct power_sums {
    double count, bins, squares;
} power_sums;

static power_sums wrapping_sums_to(const distribution *d, int level)
{
    power_sums sums = {0, 0, 0};
    for (int bin = 0; bin <= imf_min(level, d->top); bin++) {
        sums.count += d->count[bin];
        const int32_t moment = wrapped(bin * d->count[bin]);
        sums.bins += moment;
        sums.squares += wrapped((double)bin * moment);
    }
    return sums;
}

/* Where the normal curves fitted to the two sides of `level` cross; NaN if they do not. */
static double crossing(const distribution *d, int level)
{
    const power_sums all = wrapping_sums_to(d, d->top), dark = wrapping_sums_to(d, level);
    const double bright = all.count - dark.count;
    const double mu = dark.bins / dark.count, nu = (all.bins - dark.bins) / bright;
    const double p = dark.count / all.count, q = bright / all.count;
    const double s = dark.squares / dark.count - mu * mu;
    const double u = (all.squares - dark.squares) / bright - nu * nu;
    const double log10_ratio = imf_log(s * (q * q) / (u * (p * p))) / imf_log(10);
    const double w0 = 1 / s - 1 / u, w1 = mu / s - nu / u;
    const double w2 = mu * mu / s - nu * nu / u + log10_ratio;
    return (w1 + sqrt(w1 * w1 - w0 * w2)) / w0;
}

/* The level that misclassifies the fewest pixels, if each class is normally distributed. */
static int minerror_level(distribution *d)
{
    int level = mean_level(d);
    for (int round = 0; round < MAX_ROUNDS; round++) {
        const double next = floor(crossing(d, level));
        if (isnan(next) || imf_trunc(next) == level)
            break;
        level = imf_trunc(next);
    }
    return level;
}

/* Splits the pixels as would an image of two values that has the same first three moments. */
static int moments_level(distribution *d)
{
    double m1 = 0, m2 = 0, m3 = 0;
    for (int bin = 0; bin < d->bins; bin++) {
        m1 += bin * d->share[bin];
        m2 += wrapped((double)bin * bin) * d->share[bin];
        m3 += wrapped((double)bin * bin * bin) * d->share[bin];
    }
    const double variance = m2 - m1 * m1;
    const double c0 = (m1 * m3 - m2 * m2) / variance, c1 = (m2 * m1 - m3) / variance;
    const double root = sqrt(c1 * c1 - 4 * c0);
    const double dark = 0.5 * (-c1 - root), bright = 0.5 * (-c1 + root);
    for (int level = 0; level < d->bins; level++)
        if (d->share_to[level] > (bright - m1) / (bright - dark))
            return level;
    return NO_LEVEL;
}

/* The level where the histogram lies farthest below the line from its peak to the foot of its
 * longer slope. */
static int triangle_level(distribution *d)
{
    const int before = imf_max(d->first - 1, 0), after = imf_min(d->last + 1, d->top);
    const int tallest = tallest_bin(d);
    /* With the longer slope on the right, bins are numbered from that end. */
    const bool is_mirrored = tallest - before < after - tallest;
    const int foot = is_mirrored ? d->top - after : before;
    const int peak = is_mirrored ? d->top - tallest : tallest;
    if (foot == peak)
        return foot;

    const double rise = d->count[tallest], run = foot - peak;
    const double length = sqrt(rise * rise + run * run), along = rise / length, up = run / length;
    const double base = along * foot + up * d->count[is_mirrored ? after : before];
    int farthest = foot;
    double greatest = 0;
    for (int bin = foot + 1; bin <= peak; bin++) {
        const double distance =
            along * bin + up * d->count[is_mirrored ? d->top - bin : bin] - base;
        if (distance > greatest) {
            greatest = distance;
            farthest = bin;
        }
    }
    return is_mirrored ? d->top - (farthest - 1) : farthest - 1;
}

typedef int method_fn(distribution *d);

/* A method has a function, or else goes by peaks. */
typedef struct method {
    method_fn *level;
    peak_rule rule;
} method;

typedef struct level_tasks {
    method_fn *level;
    level_request *requests;
    double *memory;
    ptrdiff_t thread_doubles;
} level_tasks;

static void find_level(void *context, int64_t index, int32_t thread)
{
    const level_tasks *tasks = context;
    level_request *request = &tasks->requests[index];
    const int bins = request->histogram.bins;
    if (bins == 0)
        return;
    distribution d = {.bins = bins, .top = bins - 1};
    double **const arrays[] = {&d.count,     &d.share, &d.count_to, &d.share_to,
                               &d.moment_to, &d.spare, &d.workspace};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++)
        *arrays[i] = tasks->memory + thread * tasks->thread_doubles + i * bins;
    for (int bin = 0; bin < bins; bin++) {
        d.count[bin] = count_in_bin(&request->histogram, bin);
        d.spare[bin] = NAN;
    }
    accumulate(&d);
    request->level = tasks->level(&d);
}

static imf_status find_levels(const imf_job *job, method how, level_request *each, int32_t count)
{
    if (!how.level)
        return find_levels_by_peaks(job, how.rule, each, count);
    int most_bins = 1;
    for (int32_t i = 0; i < count; i++)
        most_bins = imf_max(most_bins, each[i].histogram.bins);
    level_tasks tasks = {how.level, each, NULL, (ptrdiff_t)DISTRIBUTION_ARRAYS * most_bins};
    const int32_t threads = count > 1 ? job->threads : 1;
    tasks.memory = imf_memory(job, sizeof(double) * tasks.thread_doubles * threads);
    if (!tasks.memory)
        return IMF_ERR_MEMORY;
    if (count > 1)
        return imf_parallel(job, count, find_level, &tasks);
    find_level(&tasks, 0, 0);
    return IMF_OK;
}

imf_status find_imagej_levels(const imf_job *job, int index, level_request *each, int32_t count)
{
    /* In the order of THRESHOLD_METHODS. */
    static const method methods[] = {
        {.level = default_level},       {.level = huang_level},
        {.rule = MIDWAY_BETWEEN_PEAKS}, {.level = isodata_level},
        {.level = ij_isodata_level},    {.level = li_level},
        {.level = maxentropy_level},    {.level = mean_level},
        {.level = minerror_level},      {.rule = VALLEY_BETWEEN_PEAKS},
        {.level = moments_level},       {.level = otsu_level},
        {.level = percentile_level},    {.level = renyientropy_level},
        {.level = shanbhag_level},      {.level = triangle_level},
        {.level = yen_level},
    };
    const imf_status status = find_levels(job, methods[index], each, count);
    for (int32_t i = 0; i < count; i++)
        if (each[i].level == NO_LEVEL)
            each[i].level = 0;
    return status;
}

imf_status find_fiji_levels(const imf_job *job, int index, level_request *each, int32_t count)
{
    /* In the order of FIJI_THRESHOLD_METHODS. */
    static const method methods[] = {
        {.level = fiji_default_level},  {.level = huang_level},        {.level = huang2_level},
        {.rule = MIDWAY_BETWEEN_PEAKS}, {.level = fiji_isodata_level}, {.level = li_level},
        {.level = maxentropy_level},    {.level = mean_level},         {.level = minerror_level},
        {.rule = VALLEY_BETWEEN_PEAKS}, {.level = moments_level},      {.level = fiji_otsu_level},
        {.level = percentile_level},    {.level = renyientropy_level}, {.level = shanbhag_level},
        {.level = triangle_level},      {.level = yen_level},
    };
    return find_levels(job, methods[index], each, count);
}
