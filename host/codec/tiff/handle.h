/* libtiff's view of an input file. Each thread that decodes needs its own. */
#ifndef CODEC_TIFF_HANDLE_H
#define CODEC_TIFF_HANDLE_H

#include "codec/input_file.h"
#include "codec/tiff/complaints.h"

#include <tiffio.h>

typedef struct tiff_handle {
    TIFF *tiff;
    const input_file *file;
    int64_t position;
} tiff_handle;

/* At the first directory. */
tiff_handle *tiff_handle_open(const input_file *file, error *err);
void tiff_handle_close(tiff_handle *handle);

/* Goes to the directory at this offset, or to the next. */
bool tiff_handle_select(tiff_handle *handle, uint64_t directory, error *err);
bool tiff_handle_advance(tiff_handle *handle, error *err);

/* False if the bytes are not all in the file; or, noted as an omission, if the disk fails. */
bool tiff_handle_read(const tiff_handle *handle, uint64_t offset, void *into, size_t size);

#endif
