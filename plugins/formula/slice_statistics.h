/* The numbers behind mean(a), median(a) and the like. They are those of `measure`. */
#ifndef PLUGINS_FORMULA_SLICE_STATISTICS_H
#define PLUGINS_FORMULA_SLICE_STATISTICS_H

#include "../common/statistics.h"
#include "tree.h"

/* Fills in at least the statistics whose bits are in `wanted`, of a gray region's finite samples
 * less `zero`. They are NaN if it has none. */
void find_statistics(const imf_job *job, region gray, int zero, uint32_t wanted,
                     double found[STATISTIC_COUNT]);

#endif
