/* The part of an image that --roi or a select step names. */
#ifndef GRAPH_SELECTION_H
#define GRAPH_SELECTION_H

#include "graph/frame.h"

typedef struct selection {
    imf_rect bounds;
    view mask; /* empty for a rectangle */
} selection;

/* What the text of a selection is meant as. */
bool selection_is_none(const char *roi);
bool selection_is_file(const char *roi);

/* Refuses a text that cannot be a selection, without opening any file. */
bool selection_check_text(const char *roi, error *err);

/* These make a selection that is not empty, for an image of this shape: from a text that is no
 * file, or from the pixels of a gray slice that are not 0. With `invert` it is all the rest. */
bool selection_from_text(selection *s, const char *roi, const imf_image *shape, bool invert,
                         queues *q, error *err);
bool selection_from_mask(selection *s, const frame *mask, const imf_image *mask_shape, bool invert,
                         queues *q, error *err);

/* The sample that a mask of this shape has where it selects nothing. */
static inline float selection_zero(const imf_image *mask_shape)
{
    return image_is_signed(mask_shape) ? 32768 : 0;
}

void selection_close(selection *s); /* leaves it zeroed */

#endif
