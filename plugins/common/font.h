/* A small bitmap font for numbers and units: digits, lower-case letters, and " .-µÅ". */
#ifndef PLUGINS_COMMON_FONT_H
#define PLUGINS_COMMON_FONT_H

#include <stdint.h>

/* Returns the dots of the first character of UTF-8 `*text`, as a glyph holds them, and steps past
 * it. A capital gives its lower-case letter, and any other character that the font lacks a box. */
uint64_t next_glyph_dots(const char **text);

#endif
