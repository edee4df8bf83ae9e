/* Chooses and launches the kernels that find medians. */
#ifndef PLUGINS_RANK_MEDIANS_H
#define PLUGINS_RANK_MEDIANS_H

#include "rank/median.h"

#include <imgfilter/plugin.h>

/* Filters the job's selection. */
imf_status filter_by_median(const imf_job *job, disc window);

/* Nanoseconds for each sample, on one core. */
double median_work(disc window, imf_type type);

#endif
