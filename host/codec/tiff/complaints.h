/* Makes libtiff silent, and turns what it would have said into failures. Each thread has its own
 * notes. */
#ifndef CODEC_TIFF_COMPLAINTS_H
#define CODEC_TIFF_COMPLAINTS_H

#include "base/error.h"

/* A complaint is an error, or a warning of lost pixels. Clear it, call libtiff, and pass on whether
 * the call succeeded. */
void tiff_clear_complaint(void);
bool tiff_check_decoding(bool succeeded, error *err);
bool tiff_fail_with_complaint(const char *what, error *err);

/* An omission is a tag that reading went on without, though it must not: memory or the disk denied
 * it, or it is damaged and the pixels depend on it. The check fails with the first since the last
 * check. */
void tiff_note_omission(const error *cause);
bool tiff_check_omissions(error *err);

#endif
