/* libtiff's view of an input file. Each thread that decodes needs its own. */
#ifndef CODEC_TIFF_HANDLE_H
#define CODEC_TIFF_HANDLE_H

#include "base/arena.h"
#include "codec/input_file.h"

#include <tiffio.h>

typedef struct tiff_handle {
    TIFF *tiff;
    const input_file *file;
    int64_t position;
} tiff_handle;

/* At the first directory. */
tiff_handle *tiff_handle_open(const input_file *file, error *err);
void tiff_handle_close(tiff_handle *handle);

/* Goes to the directory at this offset. */
bool tiff_handle_select(tiff_handle *handle, uint64_t directory, error *err);

/* libtiff's errors, and its warnings of lost pixels, are noted for each thread: clear the note,
 * call libtiff, and pass on whether the call succeeded. */
void tiff_clear_complaint(void);
bool tiff_check_decoding(bool succeeded, error *err);
bool tiff_fail_directory(error *err);

/* libtiff and tiff_raw_tag go on without a tag that they have no memory for. This fails if they
 * did so, on this thread, since it was last called. */
bool tiff_check_memory(error *err);

/* A tag of the current directory as it lies in the file, with a zero byte after it: libtiff rounds
 * some, rejects others, and drops any in silence when memory is short. Empty if it is absent, of
 * another type or out of reach. */
blob tiff_raw_tag(const tiff_handle *handle, uint16_t tag, TIFFDataType type, arena *memory);

/* Where the directory after the current one is said to be; 0 if there is none, and past any file
 * if the link itself is cut off. */
uint64_t tiff_next_directory(const tiff_handle *handle);

#endif
