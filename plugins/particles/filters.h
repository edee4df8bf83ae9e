#ifndef PLUGINS_PARTICLES_FILTERS_H
#define PLUGINS_PARTICLES_FILTERS_H

#include <imgfilter/plugin.h>

extern const imf_filter measure_filter, particles_filter, regions_filter;
extern const imf_filter particles_3d_filter, regions_3d_filter;
extern const imf_filter colocalize_filter, profile_filter;

#endif
