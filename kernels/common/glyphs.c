#include "glyphs.h"

/* Over the columns of pixels in one dot of each glyph, by the dots of a glyph, by the planes of
 * dst. Items that overlap write the same colour. */
IMF_KERNEL(draw_glyphs, (const glyph *, glyphs), (glyph_pen, pen), (imf_dst, dst))
{
    const int side = dot_side(pen);
    const glyph *own = &glyphs[x / side];
    const int column = own->x + y % GLYPH_WIDTH * pen.scale - pen.margin + x % side;
    if (!(own->dots >> y & 1) || column < 0 || column >= dst.width)
        return;
    const int top = own->y + y / GLYPH_WIDTH * pen.scale - pen.margin;
    const float color = z % 3 == 0 ? pen.color[0] : z % 3 == 1 ? pen.color[1] : pen.color[2];
    for (int row = imf_max(top, 0); row < imf_min(top + side, dst.height); row++)
        imf_put(dst, column, row, z, color);
}
