/* Filters on the shapes of masks and labels. Morphology and thinning work on bits, as ImageJ's
 * Binary and BinaryProcessor do on bytes. distances.h has the distance map of its EDM, and
 * terrain.h the steps of its MaximumFinder. */
#include "filters.h"

IMF_PLUGIN("1.0", &erode_filter, &dilate_filter, &open_filter, &close_filter, &outline_filter,
           &fill_holes_filter, &skeletonize_filter, &distance_map_filter, &enlarge_filter,
           &watershed_filter, &ultimate_points_filter, &voronoi_filter, &find_maxima_filter,
           &expand_labels_filter);
