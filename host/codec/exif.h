/* The little of EXIF that concerns the pixels. A block starts at its TIFF header, and may be
 * damaged in any way. */
#ifndef CODEC_EXIF_H
#define CODEC_EXIF_H

#include "image/info.h"

/* What precedes the block in a JPEG, and wrongly in some PNGs. */
#define EXIF_PREFIX "Exif\0"

/* 0 if there is none. */
int exif_orientation(blob exif);

/* Sets x_dpi and y_dpi if the block has them. */
void exif_read_resolution(blob exif, imf_image *shape);

/* Makes the block describe an upright image of this size, and wipes the thumbnail, which shows
 * the picture before it was filtered. Returns the block's new size. */
size_t exif_update(uint8_t *data, size_t size, int32_t width, int32_t height);

#endif
