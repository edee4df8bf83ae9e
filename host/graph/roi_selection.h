/* Selections made of ROIs: from a .roi or .zip file, oval:X,Y,W,H, or polygon:X,Y,X,Y,... */
#ifndef GRAPH_ROI_SELECTION_H
#define GRAPH_ROI_SELECTION_H

#include "graph/selection.h"

/* As selection_from_text. `text` is a shape, or the path of such a file. */
bool selection_from_rois(selection *s, const char *text, const imf_image *shape, bool invert,
                         queues *q, error *err);

/* Lists those of a selection's ROIs that lie on a slice, and returns their number. `out` has room
 * for them all. */
int32_t selection_rois_on(const selection *s, const imf_image *shape, int32_t index,
                          const imf_roi **out);

#endif
