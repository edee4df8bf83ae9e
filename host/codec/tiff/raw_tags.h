/* What libtiff does not tell of its current directory, read from the file itself. */
#ifndef CODEC_TIFF_RAW_TAGS_H
#define CODEC_TIFF_RAW_TAGS_H

#include "base/arena.h"
#include "codec/tiff/handle.h"

/* Whether the current directory calls for a palette that libtiff could not read. It would then
 * take the indexes for grays. */
bool tiff_has_lost_palette(const tiff_handle *handle);

/* A tag of the current directory as it lies in the file, with a zero byte after it: libtiff rounds
 * some, rejects others, and drops any in silence when memory is short. Empty if it is absent, of
 * another type or out of reach. */
blob tiff_raw_tag(const tiff_handle *handle, uint16_t tag, TIFFDataType type, arena *memory);

/* Where the directory after the current one is said to be; 0 if there is none, and past any file
 * if the link itself is cut off. */
uint64_t tiff_next_directory(const tiff_handle *handle);

#endif
