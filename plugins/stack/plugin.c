#include "filters.h"

IMF_PLUGIN("1.0", &channel_filter, &z_project_filter, &substack_filter, &concatenate_filter,
           &hyperstack_filter, &bleach_correction_filter, &set_scale_filter);
