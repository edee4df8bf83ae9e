#include "filters.h"

IMF_PLUGIN("1.1", &gamma_filter, &math_filter, &calculate_filter, &convert_filter);
