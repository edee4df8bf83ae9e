/* A histogram with the running sums that the threshold methods are written in. */
#ifndef PLUGINS_COMMON_DISTRIBUTION_H
#define PLUGINS_COMMON_DISTRIBUTION_H

enum { BINS = 256, LAST_BIN = BINS - 1, NO_LEVEL = -1 };

typedef struct distribution {
    double count[BINS], share[BINS];
    /* Over the bins up to and including each: counts, shares, and counts times bin numbers. */
    double count_to[BINS], share_to[BINS], moment_to[BINS];
    double total;
    int first, last; /* of the bins in use; first > last if there is none */
} distribution;

/* The mean bin of the pixels at or below a level, and of those above it; 0 if there are none. */
static inline double mean_below(const distribution *d, int level)
{
    return d->count_to[level] > 0 ? d->moment_to[level] / d->count_to[level] : 0;
}

static inline double mean_above(const distribution *d, int level)
{
    const double count = d->total - d->count_to[level];
    return count > 0 ? (d->moment_to[LAST_BIN] - d->moment_to[level]) / count : 0;
}

#endif
