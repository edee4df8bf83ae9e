#ifndef PLUGINS_INTENSITY_FILTERS_H
#define PLUGINS_INTENSITY_FILTERS_H

#include <imgfilter/plugin.h>

extern const imf_filter threshold_filter, auto_threshold_filter, nan_background_filter,
    enhance_contrast_filter, clahe_filter;

#endif
