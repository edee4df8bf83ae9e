/* The dimensions and calibration in the XML that describes an OME-TIFF. */
#ifndef CODEC_TIFF_OME_H
#define CODEC_TIFF_OME_H

#include "base/arena.h"
#include "image/info.h"

/* Adds to `info` what the first Pixels element says; other text changes nothing. Slices stay in
 * file order, so the dimensions count only where that is ImageJ's. False when memory runs out. */
bool ome_parse(const char *xml, image_info *info, arena *memory);

#endif
