/* A histogram, and the running sums that the threshold methods are written in. */
#ifndef PLUGINS_COMMON_DISTRIBUTION_H
#define PLUGINS_COMMON_DISTRIBUTION_H

#include <imgfilter/types.h>

enum { NO_LEVEL = -1 };

/* ImageJ smooths a histogram this often at most. The li and minerror methods get the same limit,
 * because in ImageJ they can cycle for ever. */
enum { MAX_ROUNDS = 10000 };

/* A histogram in host memory. */
typedef struct bin_counts {
    const void *counts;
    imf_type type; /* IMF_U32 or IMF_U64 */
    int bins;      /* 65,536 at most */
} bin_counts;

static inline double count_in_bin(const bin_counts *h, int bin)
{
    if (h->type == IMF_U32)
        return ((const uint32_t *)h->counts)[bin];
    return (double)((const uint64_t *)h->counts)[bin];
}

typedef struct level_request {
    bin_counts histogram; /* with no bins, the level is left as it is */
    int level;            /* the last bin of the darker class, or NO_LEVEL */
} level_request;

enum { WORKSPACE_ARRAYS = 3, DISTRIBUTION_ARRAYS = 6 + WORKSPACE_ARRAYS };

/* A distribution serves one call of one method, which may change it. */
typedef struct distribution {
    int bins, top; /* `top` is the last bin */
    double *count, *share;
    /* Over the bins up to and including each: counts, shares, and counts times bin numbers. */
    double *count_to, *share_to, *moment_to;
    /* For the method's own use: a NaN for each bin, and WORKSPACE_ARRAYS doubles for each. */
    double *spare, *workspace;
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
