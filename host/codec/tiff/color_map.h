/* A TIFF's colour map: a palette, or the lookup table of a gray image. */
#ifndef CODEC_TIFF_COLOR_MAP_H
#define CODEC_TIFF_COLOR_MAP_H

#include "codec/tiff/page.h"

/* The 2^bits colours of the current directory's palette, from malloc; NULL on failure. */
palette_color *tiff_load_palette(TIFF *tiff, int bits, error *err);

/* Gives the decoder's image the lookup table of `page`, which is the handle's current directory,
 * unless the page has none or the image already has tables. */
bool tiff_read_lut(decoder *d, const tiff_handle *handle, const tiff_page *page, error *err);

#endif
