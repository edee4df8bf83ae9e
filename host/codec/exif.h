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

/* Writes a block with the same tags, which describes an upright image of this size. Whatever could
 * show the picture before it was filtered is left out: the thumbnail, the maker note, and other
 * opaque data. Returns the size written, which is 0 if `exif` is not a block at all. */
size_t exif_rewrite(blob exif, int32_t width, int32_t height, uint8_t *into);

/* The bytes that `into` must have. Entries that share their data can fill them, and are dropped. */
static inline size_t exif_rewrite_capacity(blob exif)
{
    return 2 * exif.size;
}

#endif
