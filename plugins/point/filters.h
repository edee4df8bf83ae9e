#ifndef PLUGINS_POINT_FILTERS_H
#define PLUGINS_POINT_FILTERS_H

#include <imgfilter/plugin.h>

extern const imf_filter gamma_filter, math_filter, calculate_filter, convert_filter;

#endif
