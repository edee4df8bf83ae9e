/* The part of an image that --roi or a select step names. */
#ifndef GRAPH_SELECTION_H
#define GRAPH_SELECTION_H

#include "codec/roi/roi.h"
#include "graph/frame.h"

typedef struct selection {
    imf_rect bounds;
    view mask;     /* empty for a rectangle */
    roi_list rois; /* of which it is the union, if it came from any */
} selection;

/* What the text of a selection is meant as. */
bool selection_is_none(const char *text);
bool selection_is_file(const char *text);
bool selection_is_rois(const char *text); /* an oval, a polygon, or a file of ROIs */

/* Refuses a text that cannot be a selection, without opening any file. */
bool selection_check_text(const char *text, error *err);

/* An oval or a polygon, as a list of one. */
bool selection_parse_shape(const char *text, roi_list *list, error *err);

/* These make a selection that is not empty, for an image of this shape: from X,Y,W,H,
 * or from the pixels of a gray slice that are not 0. With `invert` it is all the rest. */
bool selection_from_text(selection *s, const char *text, const imf_image *shape, bool invert,
                         queues *q, error *err);
bool selection_from_mask(selection *s, const frame *mask, const imf_image *mask_shape, bool invert,
                         queues *q, error *err);

void selection_close(selection *s); /* leaves it zeroed */

#endif
