#include "filters.h"

IMF_PLUGIN("1.0", &resize_filter, &crop_filter, &flip_filter, &rotate_filter);
