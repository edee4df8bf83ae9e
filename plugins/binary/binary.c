#include "binary.h"

IMF_PLUGIN("1.0", &erode_filter, &dilate_filter, &open_filter, &close_filter, &outline_filter,
           &fill_holes_filter, &skeletonize_filter, &distance_map_filter, &enlarge_filter,
           &watershed_filter, &ultimate_points_filter, &voronoi_filter, &find_maxima_filter,
           &expand_labels_filter);
