/* The methods of ImageJ's AutoThresholder. Each takes a histogram of 256 bins and gives a level,
 * the last bin of the lower class. The comment on a method says which level that is. */
#include "threshold_methods.h"

#include "threshold_entropy.h"

#include <imgfilter/kernel.h>

/* ImageJ smooths a histogram this often at most. The li and minerror methods get the same limit,
 * because in ImageJ they can cycle for ever. */
enum { MAX_ROUNDS = 10000 };

/* Computes the shares, running sums and used bins of a distribution from its counts. */
static void accumulate(distribution *d)
{
    double count = 0, moment = 0, share = 0;
    d->first = BINS;
    d->last = -1;
    for (int bin = 0; bin < BINS; bin++) {
        d->count_to[bin] = count += d->count[bin];
        d->moment_to[bin] = moment += bin * d->count[bin];
        if (d->count[bin] > 0) {
            d->first = imf_min(d->first, bin);
            d->last = bin;
        }
    }
    d->total = count;
    for (int bin = 0; bin < BINS; bin++) {
        d->share[bin] = d->count[bin] / count;
        d->share_to[bin] = share += d->share[bin];
    }
}

static int tallest_bin(const distribution *d)
{
    int tallest = 0;
    for (int bin = 1; bin < BINS; bin++)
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

static int mean_level(const distribution *d)
{
    return (int)(d->moment_to[LAST_BIN] / d->total);
}

/* The level that comes nearest to halving the pixels. */
static int percentile_level(const distribution *d)
{
    int best = 0;
    for (int level = 1; level < BINS; level++)
        if (fabs(d->count_to[level] / d->total - 0.5) < fabs(d->count_to[best] / d->total - 0.5))
            best = level;
    return best;
}

/* The last level with the greatest variance between the two classes. */
static int otsu_level(const distribution *d)
{
    int best = 0;
    double greatest = 0;
    for (int level = 1; level < LAST_BIN; level++) {
        const double below = d->count_to[level], pairs = below * (d->total - below);
        const double gap = below / d->total * d->moment_to[LAST_BIN] - d->moment_to[level];
        const double variance = pairs > 0 ? gap * gap / pairs : 0;
        if (variance >= greatest) {
            greatest = variance;
            best = level;
        }
    }
    return best;
}

/* The level midway between the two classes' means, with the first and last bins left out. */
static int ij_isodata_level(const distribution *d)
{
    distribution inner = *d;
    inner.count[0] = inner.count[LAST_BIN] = 0;
    accumulate(&inner);
    if (inner.first >= inner.last)
        return BINS / 2;
    for (int level = inner.first;; level++) {
        const double middle = (mean_below(&inner, level) + mean_above(&inner, level)) / 2;
        if (level + 2 > middle || level + 2 >= inner.last)
            return nearest(middle);
    }
}

/* The level of ij_isodata, after lowering a bin that is more than twice as tall as any other. */
static int default_level(const distribution *d)
{
    const int tallest = tallest_bin(d);
    distribution lowered = *d;
    lowered.count[tallest] = 0;
    const double second = lowered.count[tallest_bin(&lowered)];
    const bool is_outlier = second > 0 && d->count[tallest] > 2 * second;
    lowered.count[tallest] = is_outlier ? floor(1.5 * second) : d->count[tallest];
    return ij_isodata_level(&lowered);
}

/* The first level that lies midway between the two classes' means. */
static int isodata_level(const distribution *d)
{
    int start = 1;
    while (start < BINS && d->count[start] == 0)
        start++;
    for (int level = start + 1; level < LAST_BIN; level++) {
        if (d->count_to[level] == d->total)
            break;
        const int64_t below = wrapped(d->moment_to[level - 1]) / (int64_t)d->count_to[level - 1];
        if (level == nearest(((double)below + mean_above(d, level)) / 2))
            return level;
    }
    return NO_LEVEL;
}

/* The level of least cross entropy. It moves to the logarithmic mean of the classes' means until it
 * stops changing. */
static int li_level(const distribution *d)
{
    double estimate = d->moment_to[LAST_BIN] / d->total;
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
    for (int bin = 0; bin <= imf_min(level, LAST_BIN); bin++) {
        sums.count += d->count[bin];
        sums.bins += wrapped(bin * d->count[bin]);
        sums.squares += wrapped(bin * bin * d->count[bin]);
    }
    return sums;
}

/* Where the normal curves fitted to the two sides of `level` cross; NaN if they do not. */
static double crossing(const distribution *d, int level)
{
    const power_sums all = wrapping_sums_to(d, LAST_BIN), dark = wrapping_sums_to(d, level);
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
static int minerror_level(const distribution *d)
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
static int moments_level(const distribution *d)
{
    double m1 = 0, m2 = 0, m3 = 0;
    for (int bin = 0; bin < BINS; bin++) {
        m1 += bin * d->share[bin];
        m2 += bin * bin * d->share[bin];
        m3 += bin * bin * bin * d->share[bin];
    }
    const double variance = m2 - m1 * m1;
    const double c0 = (m1 * m3 - m2 * m2) / variance, c1 = (m2 * m1 - m3) / variance;
    const double root = sqrt(c1 * c1 - 4 * c0);
    const double dark = 0.5 * (-c1 - root), bright = 0.5 * (-c1 + root);
    for (int level = 0; level < BINS; level++)
        if (d->share_to[level] > (bright - m1) / (bright - dark))
            return level;
    return NO_LEVEL;
}

/* Smooths `heights` until it has two peaks, and returns the sum of their places; or 0. */
static int smooth_to_two_peaks(double *heights, int length)
{
    for (int round = 0; round <= MAX_ROUNDS; round++) {
        int peaks = 0, places = 0;
        for (int i = 1; i + 1 < length; i++) {
            if (heights[i] > heights[i - 1] && heights[i] > heights[i + 1]) {
                peaks++;
                places += i;
            }
        }
        if (peaks == 2)
            return places;
        double left = 0;
        for (int i = 0; i < length; i++) {
            const double self = heights[i];
            heights[i] = (left + self + (i + 1 < length ? heights[i + 1] : 0)) / 3;
            left = self;
        }
    }
    return 0;
}

/* The level midway between the two peaks of the smoothed histogram. */
static int intermodes_level(const distribution *d)
{
    distribution smooth = *d;
    const int places = smooth_to_two_peaks(smooth.count + d->first, d->last - d->first + 1);
    return places ? d->first + places / 2 : NO_LEVEL;
}

/* The level of the valley between the two peaks of the smoothed histogram. */
static int minimum_level(const distribution *d)
{
    distribution smooth = *d;
    if (!smooth_to_two_peaks(smooth.count, BINS))
        return NO_LEVEL;
    for (int bin = 1; bin < LAST_BIN; bin++)
        if (smooth.count[bin] < smooth.count[bin - 1] && smooth.count[bin] <= smooth.count[bin + 1])
            return bin;
    return NO_LEVEL;
}

/* The level where the histogram lies farthest below the line from its peak to the foot of its
 * longer slope. */
static int triangle_level(const distribution *d)
{
    const int before = imf_max(d->first - 1, 0), after = imf_min(d->last + 1, LAST_BIN);
    const int tallest = tallest_bin(d);
    /* With the longer slope on the right, bins are numbered from that end. */
    const int mirror = tallest - before < after - tallest ? LAST_BIN : 0;
    const int foot = (mirror ? after : before) ^ mirror, peak = tallest ^ mirror;
    if (foot == peak)
        return foot;

    const double rise = d->count[tallest], run = foot - peak;
    const double length = sqrt(rise * rise + run * run), along = rise / length, up = run / length;
    const double base = along * foot + up * d->count[foot ^ mirror];
    int farthest = foot;
    double greatest = 0;
    for (int bin = foot + 1; bin <= peak; bin++) {
        const double distance = along * bin + up * d->count[bin ^ mirror] - base;
        if (distance > greatest) {
            greatest = distance;
            farthest = bin;
        }
    }
    return mirror ? LAST_BIN - (farthest - 1) : farthest - 1;
}

int threshold_level(int method, const uint64_t counts[256])
{
    /* In the order of THRESHOLD_METHODS. */
    static int (*const methods[])(const distribution *) = {
        default_level,  huang_level,      intermodes_level, isodata_level,      ij_isodata_level,
        li_level,       maxentropy_level, mean_level,       minerror_level,     minimum_level,
        moments_level,  otsu_level,       percentile_level, renyientropy_level, shanbhag_level,
        triangle_level, yen_level,
    };
    distribution d;
    for (int bin = 0; bin < BINS; bin++)
        d.count[bin] = (double)counts[bin];
    accumulate(&d);
    const int level = methods[method](&d);
    return level == NO_LEVEL ? 0 : level;
}
