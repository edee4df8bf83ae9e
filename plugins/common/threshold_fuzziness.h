/* Upper bounds on Huang's scores, of the kind that threshold_bounds.h describes. */
#ifndef PLUGINS_COMMON_THRESHOLD_FUZZINESS_H
#define PLUGINS_COMMON_THRESHOLD_FUZZINESS_H

#include "distribution.h"

#include <stdbool.h>

/* Returns the best level if the bounds leave no doubt of it, or else NO_LEVEL. */
int bound_huang_scores(distribution *d, bool rounds_means);

#endif
