/* Filters that take whole volumes. Those that measure them are in the particles plugin. */
#include "filters.h"

IMF_PLUGIN("1.0", &distance_map_3d_filter, &fill_holes_3d_filter, &watershed_3d_filter,
           &reslice_filter);
