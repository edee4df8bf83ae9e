/* ROIs that are placed on slices hold only while those slices stay where they were. */
#ifndef GRAPH_ROI_PLACES_H
#define GRAPH_ROI_PLACES_H

#include "graph/node.h"

/* Refuses to measure `image` by ROIs that were placed on `origin`, if a step between the two has
 * put other slices in their places, or if `image` lacks their slices. */
bool roi_places_check(const roi_list *rois, const node *origin, const node *image, error *err);

#endif
