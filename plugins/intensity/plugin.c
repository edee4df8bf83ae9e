#include "filters.h"

IMF_PLUGIN("1.1", &threshold_filter, &auto_threshold_filter, &nan_background_filter,
           &enhance_contrast_filter, &clahe_filter);
