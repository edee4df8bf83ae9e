/* The key=value lines with which ImageJ describes a TIFF. */
#ifndef CODEC_TIFF_DESCRIPTION_H
#define CODEC_TIFF_DESCRIPTION_H

#include "base/arena.h"
#include "image/info.h"

bool description_is_imagej(const char *text);

/* The value of a key such as `images`, or `otherwise` if it is missing or below 1. */
int32_t description_count(const char *text, const char *key, int32_t otherwise);

/* Adds to `info` every valid value except the dimensions. False when memory runs out. */
bool description_parse(const char *text, image_info *info, arena *memory);

/* ImageJ saves signed samples as it holds them, offset, with a calibration that undoes the offset.
 * An image that came so is written so; this tells whether it has that calibration. */
bool description_undoes_offset(const image_info *info);

/* Whether the description counts the planes. ImageJ fails on 16-bit colour that is counted, and
 * needs a directory for each such plane. */
bool description_counts_planes(const imf_image *shape);

/* NULL when memory runs out. */
const char *description_format(const image_info *info, display_range range, arena *memory);

#endif
