/* Channels and colour: joining and splitting them, lookup tables and display ranges. composite.h
 * adds channels up as ImageJ's CompositeImage does, and each filter's file names its own class. */
#include "filters.h"

IMF_PLUGIN("1.0", &merge_channels_filter, &stack_to_rgb_filter, &color_stack_filter, &lut_filter,
           &display_range_filter, &apply_lut_filter, &color_deconvolution_filter);
