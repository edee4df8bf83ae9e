/* Describes an image in TIFF's tags, as ImageJ would. */
#ifndef CODEC_TIFF_TAGS_H
#define CODEC_TIFF_TAGS_H

#include "base/arena.h"
#include "codec/tiff/directory.h"

/* Whether samples are stored as two's complement rather than as they are held. */
bool tags_say_signed(const image_info *info);

/* Sets every tag except those of the strips. False when memory runs out. */
bool tags_describe(tiff_directory *d, const image_info *info, const display_range *channel_ranges,
                   const char *description, arena *memory);

void tags_describe_strips(tiff_directory *d, bool deflated, int32_t rows_per_strip, blob offsets,
                          blob sizes);

/* Removes the tags that only the first page has. */
void tags_trim(tiff_directory *d);

#endif
