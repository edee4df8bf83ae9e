#ifndef PLUGINS_LINEAR_FILTERS_H
#define PLUGINS_LINEAR_FILTERS_H

#include <imgfilter/plugin.h>

extern const imf_filter gaussian_filter, gaussian_3d_filter, unsharp_filter;
extern const imf_filter smooth_filter, sharpen_filter, edges_filter;
extern const imf_filter convolve_filter;

#endif
