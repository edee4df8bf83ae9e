/* Filters that work from a histogram: the thresholds of ImageJ's AutoThresholder and of Fiji,
 * ContrastEnhancer, and Fiji's CLAHE. */
#include "filters.h"

IMF_PLUGIN("1.1", &threshold_filter, &auto_threshold_filter, &nan_background_filter,
           &enhance_contrast_filter, &clahe_filter);
