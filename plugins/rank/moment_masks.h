/* Launches the kernels of rank/local_moments.h. */
#ifndef PLUGINS_RANK_MOMENT_MASKS_H
#define PLUGINS_RANK_MOMENT_MASKS_H

#include "rank/local_moments.h"

#include <imgfilter/plugin.h>

/* Thresholds the whole of the job's src into its dst. */
imf_status mask_by_moments(const imf_job *job, disc window, local_rule rule);

#endif
