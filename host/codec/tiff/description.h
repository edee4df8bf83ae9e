/* The key=value lines with which ImageJ describes a TIFF. */
#ifndef CODEC_TIFF_DESCRIPTION_H
#define CODEC_TIFF_DESCRIPTION_H

#include "base/arena.h"
#include "image/info.h"

/* The unit of an image that has a pixel size or an origin, but no physical unit. */
#define UNIT_PIXEL "pixel"

bool description_is_imagej(const char *text);

/* What `images` says; 0 if it is missing or makes no sense. */
int32_t description_image_count(const char *text);

/* Adds to `info` whatever makes sense. The dimensions do only if they account for its slices.
 * False when memory runs out. */
bool description_parse(const char *text, image_info *info, arena *memory);

/* NULL when memory runs out. */
const char *description_format(const image_info *info, display_range range, arena *memory);

#endif
