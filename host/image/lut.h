/* Lookup tables: the colours in which a gray image is shown. */
#ifndef IMAGE_LUT_H
#define IMAGE_LUT_H

#include "base/error.h"

/* Gives an image these tables, or none if `count` is 0, and sets IMF_IMAGE_INVERTING_LUT to match.
 * The tables are not copied. */
void image_set_luts(imf_image *shape, const imf_lut *luts, int32_t count);

bool lut_is_gray(const imf_lut *lut);

/* The table that runs from white to black. */
const imf_lut *lut_inverted_gray(void);

#endif
