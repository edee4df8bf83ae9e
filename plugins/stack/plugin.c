#include "filters.h"

IMF_PLUGIN("1.0", &channel_filter, &z_project_filter);
