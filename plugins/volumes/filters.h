#ifndef PLUGINS_VOLUMES_FILTERS_H
#define PLUGINS_VOLUMES_FILTERS_H

#include <imgfilter/plugin.h>

extern const imf_filter distance_map_3d_filter, fill_holes_3d_filter, watershed_3d_filter;
extern const imf_filter reslice_filter;

#endif
