#include "threshold_bounds.h"

#include <math.h>

/* Each bound is raised by this, which is more than rounding can move a score. */
static const double slack = 1e-9;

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
            d->spare[bin] = (sign < 0 ? -fabs(both) : both) + slack;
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

/* Huang's fuzziness is concave in the distance from the mean, so it lies above its chords, and the
 * running sums give a line's total over any bins. Each chord ends 2% farther out than it starts. */
typedef struct chord {
    double start, height, slope;
} chord;

enum { MAX_CHORDS = 512 };

/* Returns how many cover the distances from 1 to `span`. The next has only its start. */
static int make_chords(chord chords[MAX_CHORDS], double span)
{
    int count = 0;
    for (double start = 1;; start += fmax(1, start / 50), count++) {
        const double u = 1 / (1 + start / span);
        chords[count] = (chord){start, -u * log(u) - (1 - u) * log(1 - u), 0};
        if (count > 0) {
            chord *before = &chords[count - 1];
            before->slope = (chords[count].height - before->height) / (start - before->start);
        }
        if (start > span)
            return count;
    }
}

/* Sums a chord over the bins after `from` and up to `to`, which lie on the side of `mean` that
 * `sign` says. */
static double under_chord(const distribution *d, chord line, double mean, int sign, int from,
                          int to)
{
    const double count = d->count_to[to] - (from < 0 ? 0 : d->count_to[from]);
    const double moment = d->moment_to[to] - (from < 0 ? 0 : d->moment_to[from]);
    const double distances = sign * (moment - mean * count);
    return line.height * count + line.slope * (distances - line.start * count);
}

/* Returns a lower bound on the fuzziness of the class whose bins are after `from` and up to `to`.
 */
static double least_fuzziness(const distribution *d, const chord *chords, int count, double mean,
                              int from, int to)
{
    double sum = 0;
    for (int k = 0, near = (int)(mean + 1); k < count && near < to; k++) {
        const int end = (int)(mean + chords[k + 1].start), far = end < to ? end : to;
        sum += under_chord(d, chords[k], mean, 1, near, far);
        near = far;
    }
    for (int k = 0, near = (int)mean - 1; k < count && near > from; k++) {
        const int end = (int)(mean - chords[k + 1].start + 0x1p20) - (1 << 20); /* its floor */
        const int far = end > from ? end : from;
        sum += under_chord(d, chords[k], mean, -1, far, near);
        near = far;
    }
    return sum;
}

void bound_huang_scores(distribution *d, bool rounds_means)
{
    if (d->first >= d->last)
        return;
    chord chords[MAX_CHORDS];
    const int count = make_chords(chords, d->last - d->first);
    for (int level = d->first; level < d->last; level++) {
        if (d->count[level] == 0)
            continue;
        double below = mean_below(d, level), above = mean_above(d, level);
        if (rounds_means) {
            below = floor(below + 0.5);
            above = floor(above + 0.5);
        }
        d->spare[level] = slack * d->total -
                          least_fuzziness(d, chords, count, below, d->first - 1, level) -
                          least_fuzziness(d, chords, count, above, level, d->last);
    }
}
