/* Chooses and launches the kernels that find medians. */
#ifndef PLUGINS_RANK_MEDIANS_H
#define PLUGINS_RANK_MEDIANS_H

#include "rank/median.h"

#include <imgfilter/plugin.h>

enum { MEDIAN_MAX_RADIUS = 100 };

/* Filters `area` of the job's src into its dst. */
imf_status filter_by_median(const imf_job *job, imf_rect area, disc window);

/* Nanoseconds for each sample, on one core. */
double median_work(disc window, imf_type type);

#endif
