/* Characters of a bitmap font, placed on an image. */
#ifndef KERNELS_COMMON_GLYPHS_H
#define KERNELS_COMMON_GLYPHS_H

#include <imgfilter/kernel.h>

/* In dots. Digits fill the rows above the baseline, and the rest are for descenders. */
enum { GLYPH_WIDTH = 5, GLYPH_HEIGHT = 9, GLYPH_BASELINE = 7, GLYPH_ADVANCE = GLYPH_WIDTH + 1 };

typedef struct glyph {
    uint64_t dots; /* row by row from the top left, which is bit 0 */
    int32_t x, y;  /* of its top left pixel */
} glyph;

typedef struct glyph_pen {
    float color[3]; /* a sample for each of three planes in turn */
    int32_t scale;  /* pixels to the side of a dot */
    int32_t margin; /* pixels by which each dot is widened all round */
} glyph_pen;

IMF_FN int dot_side(glyph_pen pen)
{
    return pen.scale + 2 * pen.margin;
}

#endif
