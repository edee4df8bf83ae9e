/* libtiff's view of an input file. Each thread that decodes needs its own. */
#ifndef CODEC_TIFF_HANDLE_H
#define CODEC_TIFF_HANDLE_H

#include "codec/input_file.h"
#include "codec/tiff/errors.h"

typedef struct tiff_handle {
    TIFF *tiff;
    const input_file *file;
    int64_t position;
    uint64_t directory; /* the offset of the current one */
} tiff_handle;

/* The new handle is at the first directory. */
tiff_handle *tiff_handle_open(const input_file *file, error *err);
void tiff_handle_close(tiff_handle *handle);

/* Goes to the directory at this offset. */
bool tiff_handle_select(tiff_handle *handle, uint64_t directory, error *err);

/* Reads bytes. False if they are not all in the file, or, with a deferred error, if the disk fails.
 */
bool tiff_handle_read(const tiff_handle *handle, uint64_t offset, void *into, size_t size);

#endif
