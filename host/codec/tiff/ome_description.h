/* The XML with which we describe an OME-TIFF. */
#ifndef CODEC_TIFF_OME_DESCRIPTION_H
#define CODEC_TIFF_OME_DESCRIPTION_H

#include "base/arena.h"
#include "image/info.h"

/* Drops from `info` what only ImageJ's TIFF can hold. If that would change a later measurement, a
 * notice about the file `name` says so. */
void ome_drop_unstorable(image_info *info, const char *name);

/* For one image, whose slices are the file's pages. NULL when memory runs out. */
const char *ome_description_format(const imf_image *shape, arena *memory);

#endif
