/* A histogram with the running sums that the threshold methods are written in. */
#ifndef PLUGINS_COMMON_DISTRIBUTION_H
#define PLUGINS_COMMON_DISTRIBUTION_H

enum { NO_LEVEL = -1, DISTRIBUTION_ARRAYS = 6 };

/* A distribution serves one call of one method, which may change it. */
typedef struct distribution {
    int bins, top; /* `top` is the last bin */
    double *count, *share;
    /* Over the bins up to and including each: counts, shares, and counts times bin numbers. */
    double *count_to, *share_to, *moment_to;
    double *spare; /* for the method's own use */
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
    return count > 0 ? (d->moment_to[d->top] - d->moment_to[level]) / count : 0;
}

/* The share of the pixels at or below a level, or of those above it. */
static inline double class_share(const distribution *d, int level, int is_above)
{
    return is_above ? 1 - d->share_to[level] : d->share_to[level];
}

#endif
