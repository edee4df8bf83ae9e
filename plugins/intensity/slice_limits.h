/* The contrast limits of each of a call's slices. */
#ifndef PLUGINS_INTENSITY_SLICE_LIMITS_H
#define PLUGINS_INTENSITY_SLICE_LIMITS_H

#include "../common/contrast_limits.h"

/* Gives what find_contrast_limits does for the selection of each slice in src, without a wait for
 * each. Returns NULL on failure. */
const contrast_limits *find_limits_of_slices(const imf_job *job, double saturated);

#endif
