/* Keeps libtiff from printing, and turns its errors, and the warnings that matter, into failures.
 * Each thread has its own record of them. */
#ifndef CODEC_TIFF_ERRORS_H
#define CODEC_TIFF_ERRORS_H

#include "base/error.h"

#include <tiffio.h>

/* Opens a file for reading, as TIFFClientOpen does, with our handlers. NULL on failure. */
TIFF *tiff_open_with_handlers(thandle_t client, TIFFReadWriteProc read, TIFFSeekProc seek,
                              TIFFSizeProc size);

/* Call this before a call to libtiff, and one of the next two after it. */
void tiff_clear_error(void);
/* Fails if the call did, or if libtiff reported an error or lost pixels during it. */
bool tiff_check_decoding(bool succeeded, error *err);
/* Fails with `what`, followed by libtiff's own words. */
bool tiff_fail_with_error(const char *what, error *err);

/* A deferred error is one that reading went on after, though it must not succeed: a tag was skipped
 * for lack of memory or a disk error, or is damaged and the pixels depend on it. The check fails
 * with the first one since the last check. */
void tiff_defer_error(const error *cause);
bool tiff_check_deferred(error *err);

#endif
