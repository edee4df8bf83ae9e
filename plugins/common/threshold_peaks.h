/* The threshold methods that smooth a histogram until it has two peaks. That is far more work than
 * the others do, so it is done on the job's device. */
#ifndef PLUGINS_COMMON_THRESHOLD_PEAKS_H
#define PLUGINS_COMMON_THRESHOLD_PEAKS_H

#include "distribution.h"

#include <imgfilter/plugin.h>

typedef enum peak_rule {
    MIDWAY_BETWEEN_PEAKS, /* intermodes, which smooths only from the first used bin to the last */
    VALLEY_BETWEEN_PEAKS, /* minimum */
} peak_rule;

/* Sets the level of each histogram that has bins. */
imf_status find_levels_by_peaks(const imf_job *job, peak_rule rule, level_request *each,
                                int32_t count);

#endif
