/* The numbers behind mean(a), median(a) and the like. They are those of `measure`. */
#ifndef PLUGINS_FORMULA_SLICE_STATISTICS_H
#define PLUGINS_FORMULA_SLICE_STATISTICS_H

#include "../common/statistics.h"
#include "tree.h"

typedef struct plane_statistics {
    double of[STATISTIC_COUNT];
} plane_statistics;

/* Returns, for each plane of a gray region, at least the statistics whose bits are in `wanted`;
 * NULL on failure. They are of the finite samples less `zero`, and NaN if there are none. */
const plane_statistics *find_statistics(const imf_job *job, region gray, int zero, uint32_t wanted);

#endif
