#include "glyphs.h"

/* Over glyphs, by the dots of one, by the planes of dst. Items that overlap write the same colour.
 */
IMF_KERNEL(draw_glyphs, (const glyph *, glyphs), (glyph_pen, pen), (imf_dst, dst))
{
    if (!(glyphs[x].dots >> y & 1))
        return;
    const int side = pen.scale + 2 * pen.margin;
    const int left = glyphs[x].x + y % GLYPH_WIDTH * pen.scale - pen.margin;
    const int top = glyphs[x].y + y / GLYPH_WIDTH * pen.scale - pen.margin;
    const float color = z == 0 ? pen.color[0] : z == 1 ? pen.color[1] : pen.color[2];
    for (int row = imf_max(top, 0); row < imf_min(top + side, dst.height); row++)
        for (int column = imf_max(left, 0); column < imf_min(left + side, dst.width); column++)
            imf_put(dst, column, row, z, color);
}
