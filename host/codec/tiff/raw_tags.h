/* Reads a TIFF's directories without libtiff, which rounds some tags, rejects others, and drops any
 * in silence when memory is short. A directory is named by its offset in the file. */
#ifndef CODEC_TIFF_RAW_TAGS_H
#define CODEC_TIFF_RAW_TAGS_H

#include "base/arena.h"
#include "codec/tiff/handle.h"

typedef struct tiff_entry {
    TIFFDataType type;
    uint64_t count;  /* 0 if the directory has no such tag */
    uint64_t offset; /* of the values */
} tiff_entry;

/* Finds a tag. `skipped` passes over that many entries of a tag that the directory repeats. */
tiff_entry tiff_find_entry(const tiff_handle *handle, uint64_t directory, uint16_t tag,
                           int skipped);

/* An entry's values as they lie in the file, with a zero byte after them. Empty if they are not
 * all in the file. */
blob tiff_entry_values(const tiff_handle *handle, tiff_entry entry, arena *memory);

/* The same as text, which is empty unless the values are single bytes. */
const char *tiff_entry_text(const tiff_handle *handle, tiff_entry entry, arena *memory);

/* The first value of a SHORT or LONG tag. */
uint32_t tiff_raw_number(const tiff_handle *handle, uint64_t directory, uint16_t tag,
                         uint32_t otherwise);

/* The values of a tag of libtiff's current directory. Empty if the tag has another type. */
blob tiff_raw_tag(const tiff_handle *handle, uint16_t tag, TIFFDataType type, arena *memory);

/* Whether the current directory calls for a palette that libtiff could not read. libtiff would then
 * take the indices for grays. */
bool tiff_has_lost_palette(const tiff_handle *handle);

/* The offset of the next directory, or 0 after the last. */
uint64_t tiff_next_directory(const tiff_handle *handle, uint64_t directory);
/* What that returns if `directory` is itself empty or cut off. */
#define LOST_DIRECTORY UINT64_MAX

#endif
