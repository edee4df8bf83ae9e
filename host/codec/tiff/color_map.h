/* Reads a TIFF's colour map as the lookup table of a gray image. */
#ifndef CODEC_TIFF_COLOR_MAP_H
#define CODEC_TIFF_COLOR_MAP_H

#include "codec/tiff/page.h"

/* Gives the decoder's image the lookup table of `page`, which is the handle's current directory,
 * unless the page has none or the image already has tables. */
bool tiff_read_lut(decoder *d, const tiff_handle *handle, const tiff_page *page, error *err);

#endif
