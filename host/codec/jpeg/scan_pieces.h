/* Takes the stuffed bytes and restart markers out of a scan, and cuts what is left into pieces. */
#ifndef CODEC_JPEG_SCAN_PIECES_H
#define CODEC_JPEG_SCAN_PIECES_H

#include "codec/jpeg_read.h"

/* The entries that scan_cut may write, the one after the last piece included. */
static inline int64_t scan_max_pieces(int64_t size, int64_t intervals)
{
    return size / PIECE_BYTES + intervals + 1;
}

/* Works in place, on the bytes from the start of the scan to the end of the file. Returns the count
 * of pieces; or 0 unless there are just `intervals` intervals, in order, and then the image ends.
 */
int32_t scan_cut(uint8_t *bytes, int64_t size, uint32_t intervals, scan_piece *pieces);

#endif
