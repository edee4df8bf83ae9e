#include "text.h"

#include "arrays.h"
#include "font.h"

int text_width(const char *text, int scale)
{
    int characters = 0;
    for (; *text; characters++)
        next_glyph_dots(&text);
    return characters ? ((characters - 1) * GLYPH_ADVANCE + GLYPH_WIDTH) * scale : 0;
}

int place_text(glyph *glyphs, const char *text, int x, int y, int scale)
{
    int count = 0;
    for (; *text; count++)
        glyphs[count] = (glyph){next_glyph_dots(&text), x + count * GLYPH_ADVANCE * scale, y};
    return count;
}

imf_status draw_text(const imf_job *job, imf_buffer dst, const glyph *glyphs, int32_t count,
                     glyph_pen pen)
{
    if (count == 0)
        return IMF_OK;
    const imf_buffer placed = upload_records(job, glyphs, count);
    const imf_extent dots =
        imf_over_size(count * dot_side(pen), GLYPH_WIDTH * GLYPH_HEIGHT, dst.depth);
    const imf_status status = imf_launch(job, "draw_glyphs", dots, placed, pen, dst);
    imf_release(job, placed);
    return status;
}
