/* Raw Deflate in pieces that are made separately and join into one stream. */
#ifndef CODEC_DEFLATE_H
#define CODEC_DEFLATE_H

#include "codec/bands.h"
#include "codec/codec.h"

/* A zlib stream ends with the Adler-32 of its input. */
enum { ZLIB_TRAILER_SIZE = 4 };

/* How much of a band's scratch deflate_append uses, from its start. */
size_t deflate_scratch_bytes(void);

/* How much input makes a good band. */
size_t deflate_band_bytes(compression level);

/* Begins a zlib stream in an empty band. */
bool deflate_start(band *b);

typedef struct deflate_piece {
    blob input;
    compression level;
    bool holds_differences; /* between neighbouring pixels */
    bool ends_stream;
} deflate_piece;

/* Appends a piece to the band's bytes, leaving room for a trailer, and sets the band's checksum
 * to the Adler-32 of the input. */
bool deflate_append(band *b, deflate_piece piece);

#endif
