/* What to tell a user who gave some other image to a filter that takes a mask. A threshold suits a
 * picture, but it would join labels that touch, and the count would then be silently wrong. */
#ifndef GRAPH_MASK_ADVICE_H
#define GRAPH_MASK_ADVICE_H

#include "base/error.h"

/* For an image that is not gray8, of which only the header is known. */
const char *mask_advice_for_type(const imf_image *shape);

/* For gray8 pixels, whose rows lie end to end. */
const char *mask_advice_for_pixels(const uint8_t *pixels, int64_t width, int64_t height);

#endif
