#include "threshold_entropy.h"

#include "threshold_bounds.h"
#include "threshold_fuzziness.h"

#include <imgfilter/kernel.h>

#include <float.h>

typedef double score_fn(const distribution *d, int level);

typedef struct level_span {
    int first, last;
} level_span;

static level_span all_levels(const distribution *d)
{
    return (level_span){0, d->top};
}

/* The levels with pixels on both sides, as far as the rounded shares can tell. */
static level_span splitting_levels(const distribution *d)
{
    int last = d->top;
    while (last >= d->first && fabs(1 - d->share_to[last]) < DBL_EPSILON)
        last--;
    return (level_span){d->first, last < d->first ? d->top : last};
}

/* An empty bin's level ties with the one before. */
static bool is_candidate(const distribution *d, level_span levels, int level)
{
    return level == levels.first || d->count[level] > 0;
}

/* The lowest level with the greatest score, which must exceed `to_beat`; or NO_LEVEL. `spare` has
 * the scores' bounds. The score under the highest bound rules out most of the others. */
static int best_level(const distribution *d, level_span levels, score_fn *score, double to_beat)
{
    const double *bound = d->spare;
    int likely = NO_LEVEL, best = NO_LEVEL;
    for (int level = levels.first; level <= levels.last; level++)
        if (isfinite(bound[level]) && (likely == NO_LEVEL || bound[level] > bound[likely]))
            likely = level;
    const double reached = likely == NO_LEVEL ? to_beat : score(d, likely);

    for (int level = levels.first; level <= levels.last; level++) {
        const bool is_ruled_out = isfinite(bound[level]) && bound[level] < fmax(reached, to_beat);
        if (is_ruled_out || !is_candidate(d, levels, level))
            continue;
        const double value = level == likely ? reached : score(d, level);
        if (value > to_beat) {
            to_beat = value;
            best = level;
        }
    }
    return best;
}

static double log_or_zero(double v)
{
    return v > 0 ? imf_log(v) : 0;
}

/* Returns the fuzziness of `count` pixels whose membership of their class is `u`. */
static double fuzziness_of(double count, double u)
{
    const bool counts = count > 0 && u >= 1e-6 && u <= 0.999999;
    return counts ? count * (-u * imf_log(u) - (1 - u) * imf_log(1 - u)) : 0;
}

/* The score falls as pixels lie farther from the mean of their class, which makes their membership
 * of it fuzzy. */
static double huang_score(const distribution *d, int level)
{
    const double means[] = {mean_below(d, level), mean_above(d, level)};
    const double steepness = 1.0 / (d->last - d->first);
    double fuzziness = 0;
    for (int bin = d->first; bin <= d->last; bin++) {
        const double distance = fabs(bin - means[bin > level]);
        fuzziness += fuzziness_of(d->count[bin], 1 / (1 + steepness * distance));
    }
    return -fuzziness;
}

int huang_level(distribution *d)
{
    const int clear = bound_huang_scores(d, false);
    return clear != NO_LEVEL ? clear : best_level(d, all_levels(d), huang_score, -INFINITY);
}

/* Huang's score, with the classes' means rounded to whole numbers. */
static double huang2_score(const distribution *d, int level)
{
    const double means[] = {floor(mean_below(d, level) + 0.5), floor(mean_above(d, level) + 0.5)};
    double fuzziness = 0;
    for (int bin = d->first; bin <= d->last; bin++) {
        const double distance = fabs(bin - means[bin > level]);
        fuzziness += fuzziness_of(d->count[bin], 1 / (1 + distance / (d->last - d->first)));
    }
    return -fuzziness;
}

int huang2_level(distribution *d)
{
    const int clear = bound_huang_scores(d, true);
    return clear != NO_LEVEL ? clear : best_level(d, all_levels(d), huang2_score, -INFINITY);
}

/* The sum of the two classes' entropies. */
static double shannon_score(const distribution *d, int level)
{
    double entropy[2] = {0, 0};
    for (int bin = d->first; bin <= d->last; bin++) {
        const double p = d->share[bin] / class_share(d, level, bin > level);
        if (d->count[bin] > 0)
            entropy[bin > level] -= p * imf_log(p);
    }
    return entropy[0] + entropy[1];
}

int maxentropy_level(distribution *d)
{
    bound_shannon_scores(d);
    return best_level(d, splitting_levels(d), shannon_score, 0);
}

/* The next two scores are the sum of the classes' Renyi entropies, of order 1/2 and of order 2. */
static double renyi_half_score(const distribution *d, int level)
{
    double sums[2] = {0, 0};
    for (int bin = d->first; bin <= d->last; bin++)
        sums[bin > level] += sqrt(d->share[bin] / class_share(d, level, bin > level));
    return 2 * log_or_zero(sums[0] * sums[1]);
}

static double renyi_two_score(const distribution *d, int level)
{
    double sums[2] = {0, 0};
    for (int bin = d->first; bin <= d->last; bin++) {
        const double whole = class_share(d, level, bin > level);
        sums[bin > level] += d->share[bin] * d->share[bin] / (whole * whole);
    }
    return -log_or_zero(sums[0] * sums[1]);
}

/* A weighted mean of the best levels of the three orders; those within 5 bins count as agreeing. */
int renyientropy_level(distribution *d)
{
    const level_span levels = splitting_levels(d);
    const int a = imf_max(maxentropy_level(d), 0);
    bound_renyi_half_scores(d);
    const int b = imf_max(best_level(d, levels, renyi_half_score, 0), 0);
    bound_renyi_two_scores(d);
    const int c = imf_max(best_level(d, levels, renyi_two_score, 0), 0);
    const int low = imf_min(a, imf_min(b, c)), high = imf_max(a, imf_max(b, c));
    const int middle = a + b + c - low - high;

    static const int weights[3][3] = {{3, 1, 0}, {1, 2, 1}, {0, 1, 3}};
    const int *weight = weights[1 + (middle - low <= 5) - (high - middle <= 5)];
    const double between = d->share_to[high] - d->share_to[low];
    return imf_trunc(low * (d->share_to[low] + 0.25 * between * weight[0]) +
                     0.25 * middle * between * weight[1] +
                     high * (1 - d->share_to[high] + 0.25 * between * weight[2]));
}

/* The score rises as the two classes come to hold the same fuzzy information. */
static double shanbhag_score(const distribution *d, int level)
{
    const double scales[] = {0.5 / d->share_to[level], 0.5 / (1 - d->share_to[level])};
    double sums[2] = {0, 0};
    for (int bin = imf_max(d->first, 1); bin <= d->last; bin++) {
        const int side = bin > level;
        const double farther = side ? 1 - d->share_to[bin] : d->share_to[bin - 1];
        if (d->count[bin] > 0)
            sums[side] += d->share[bin] * imf_log(1 - scales[side] * farther);
    }
    return -fabs(scales[0] * sums[0] - scales[1] * sums[1]);
}

int shanbhag_level(distribution *d)
{
    bound_shanbhag_scores(d);
    return best_level(d, splitting_levels(d), shanbhag_score, -INFINITY);
}

/* The two classes' entropic correlation. */
static double yen_score(const distribution *d, int level)
{
    double below = 0, above = 0;
    for (int bin = 0; bin <= level; bin++)
        below += d->share[bin] * d->share[bin];
    for (int bin = d->top; bin > level; bin--)
        above += d->share[bin] * d->share[bin];
    const double share = d->share_to[level];
    return -log_or_zero(below * above) + 2 * log_or_zero(share * (1 - share));
}

int yen_level(distribution *d)
{
    bound_renyi_two_scores(d);
    return best_level(d, all_levels(d), yen_score, 0);
}
