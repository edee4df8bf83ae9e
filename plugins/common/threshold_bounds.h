/* Upper bounds on the scores of threshold_entropy.c. A score takes a pass over the histogram, which
 * for every level of 65,536 would take minutes, so only the levels that could win are scored.
 *
 * Each function leaves a bound for every used bin in the distribution's `spare`. One that is not
 * finite says nothing. */
#ifndef PLUGINS_COMMON_THRESHOLD_BOUNDS_H
#define PLUGINS_COMMON_THRESHOLD_BOUNDS_H

#include "distribution.h"

/* Each bound is raised by this, which is more than rounding can move a score. */
#define SCORE_SLACK 1e-9

void bound_shannon_scores(distribution *d);
void bound_renyi_half_scores(distribution *d);
void bound_renyi_two_scores(distribution *d); /* which are Yen's, but for rounding */
void bound_shanbhag_scores(distribution *d);

#endif
