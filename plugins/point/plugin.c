/* Filters whose output sample depends only on the samples at its own place: ImageJ's ImageMath,
 * ImageCalculator and ImageConverter. Their kernels are the loop of common/map.h. */
#include "filters.h"

IMF_PLUGIN("1.1", &gamma_filter, &math_filter, &calculate_filter, &convert_filter);
