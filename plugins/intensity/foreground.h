/* What the filters that threshold a whole slice share. */
#ifndef PLUGINS_INTENSITY_FOREGROUND_H
#define PLUGINS_INTENSITY_FOREGROUND_H

#include "../common/thresholds.h"

/* The value of a `stack_histogram` parameter that is left out. */
enum { LEFT_OUT = -1 };

#define STACK_HISTOGRAM(params)                                                                    \
    IMF_BOOL(params, stack_histogram),                                                             \
        .flags = IMF_OPTIONAL, .initial = LEFT_OUT,                                                \
        .help = "Choose one level for all slices, from a histogram of them all; false if left out"

/* For a plan's unfit_for_volumes, where that parameter is left out. */
#define LEVEL_FOR_EACH_SLICE(filter)                                                               \
    "a level for each slice fills the empty ones with noise; give " filter                         \
    " stack-histogram=true for one level, or stack-histogram=false to keep one for each"

/* Fills dst: a mask of the foreground, or if it holds floats the foreground with NaN around it.
 * `count` is 1, or there are limits for each plane. They are noted for the report. */
imf_status keep_foreground(const imf_job *job, const threshold_limits *limits, int32_t count);

#endif
