#include "binary.h"

IMF_PLUGIN("1.0", &erode_filter, &dilate_filter, &open_filter, &close_filter, &fill_holes_filter,
           &distance_map_filter, &watershed_filter);
