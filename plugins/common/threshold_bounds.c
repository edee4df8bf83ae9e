#include "threshold_bounds.h"

#include <math.h>
#include <stdbool.h>

enum { MAX_SUMS = 30 };

/* Most scores have a part for each class, which follows from a few sums over its bins. */
typedef void add_fn(double sums[MAX_SUMS], const distribution *d, int bin, int is_above);
typedef double part_fn(const double sums[MAX_SUMS], double share);

/* A score is the sum of the two parts; or if `sign` is -1, minus the gap between them. */
static void add_parts(distribution *d, add_fn *add, part_fn *part, double sign)
{
    double above[MAX_SUMS] = {0}, below[MAX_SUMS] = {0};
    for (int bin = d->last; bin >= d->first; bin--) {
        if (d->count[bin] > 0) {
            d->spare[bin] = sign * part(above, class_share(d, bin, true));
            add(above, d, bin, true);
        }
    }
    for (int bin = d->first; bin <= d->last; bin++) {
        if (d->count[bin] > 0) {
            add(below, d, bin, false);
            const double both = d->spare[bin] + part(below, class_share(d, bin, false));
            d->spare[bin] = (sign < 0 ? -fabs(both) : both) + SCORE_SLACK;
        }
    }
}

enum { SHARES, ENTROPIES, ROOTS, SQUARES };

static void add_powers(double sums[MAX_SUMS], const distribution *d, int bin, int is_above)
{
    (void)is_above;
    const double p = d->share[bin];
    sums[SHARES] += p;
    sums[ENTROPIES] -= p * log(p);
    sums[ROOTS] += sqrt(p);
    sums[SQUARES] += p * p;
}

static double shannon_part(const double sums[MAX_SUMS], double share)
{
    return (sums[SHARES] * log(share) + sums[ENTROPIES]) / share;
}

static double renyi_half_part(const double sums[MAX_SUMS], double share)
{
    return log(sums[ROOTS] * sums[ROOTS] / share);
}

static double renyi_two_part(const double sums[MAX_SUMS], double share)
{
    return log(share * share / sums[SQUARES]);
}

void bound_shannon_scores(distribution *d)
{
    add_parts(d, add_powers, shannon_part, 1);
}

void bound_renyi_half_scores(distribution *d)
{
    add_parts(d, add_powers, renyi_half_part, 1);
}

void bound_renyi_two_scores(distribution *d)
{
    add_parts(d, add_powers, renyi_two_part, 1);
}

/* Shanbhag's logarithms are of 1 - x with x at most a half, so their series separates the level
 * from the bins: sum k is of each share times the power k + 1 of the share that lies farther out.
 */
static void add_series(double sums[MAX_SUMS], const distribution *d, int bin, int is_above)
{
    const double farther = is_above ? 1 - d->share_to[bin] : bin ? d->share_to[bin - 1] : 0;
    double term = d->share[bin];
    for (int k = 0; k < MAX_SUMS; k++) {
        term *= farther;
        sums[k] += term;
    }
}

static double shanbhag_part(const double sums[MAX_SUMS], double share)
{
    const double scale = 0.5 / share;
    double part = 0, power = scale;
    for (int k = 0; k < MAX_SUMS; k++) {
        power *= scale;
        part += power * sums[k] / (k + 1);
    }
    return part;
}

void bound_shanbhag_scores(distribution *d)
{
    add_parts(d, add_series, shanbhag_part, -1);
}
