/* Undoes PNG's row filters. */
#ifndef CODEC_PNG_UNFILTER_H
#define CODEC_PNG_UNFILTER_H

#include <stddef.h>
#include <stdint.h>

/* How many bytes after the last row, and after `above`, unfilter_rows may touch. */
enum { UNFILTER_SLACK = 8 };

/* It is fastest on a multiple of this many rows. */
int unfilter_rows_at_once(int pixel_bytes);

/* In place. Each row is its filter's number and then `size` bytes, in pixels of at most 8 bytes.
 * `above` is the unfiltered row before the first, without a number. */
void unfilter_rows(uint8_t *rows, int32_t count, const uint8_t *above, size_t size,
                   int pixel_bytes);

#endif
