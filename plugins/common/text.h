/* Writes short texts on an image, in the font of font.h. */
#ifndef PLUGINS_COMMON_TEXT_H
#define PLUGINS_COMMON_TEXT_H

#include "common/glyphs.h"

#include <imgfilter/plugin.h>

/* Returns the width in pixels of a UTF-8 text. Its digits are GLYPH_BASELINE * scale high. */
int text_width(const char *text, int scale);

/* Lays a text out from its top left pixel, and returns how many glyphs it took: at most one for
 * each byte. */
int place_text(glyph *glyphs, const char *text, int x, int y, int scale);

/* Draws `count` glyphs, which are in host memory. What lies outside `dst` is left out. */
imf_status draw_text(const imf_job *job, imf_buffer dst, const glyph *glyphs, int32_t count,
                     glyph_pen pen);

#endif
