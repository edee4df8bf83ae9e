#include "filters.h"

IMF_PLUGIN("1.0", &merge_channels_filter, &stack_to_rgb_filter, &color_stack_filter, &lut_filter,
           &display_range_filter, &apply_lut_filter, &color_deconvolution_filter);
