#include "filters.h"

IMF_PLUGIN("1.1", &resize_filter, &crop_filter, &flip_filter, &rotate_filter);
