#ifndef PLUGINS_COLOR_FILTERS_H
#define PLUGINS_COLOR_FILTERS_H

#include <imgfilter/plugin.h>

extern const imf_filter merge_channels_filter, stack_to_rgb_filter, color_stack_filter, lut_filter,
    display_range_filter, apply_lut_filter, color_deconvolution_filter;

#endif
