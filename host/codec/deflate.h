/* Raw Deflate in pieces that are made separately and join into one stream. */
#ifndef CODEC_DEFLATE_H
#define CODEC_DEFLATE_H

#include "codec/bands.h"
#include "codec/write_options.h"

/* A zlib stream starts with its method and window, and ends with the Adler-32 of its input. */
static const uint8_t ZLIB_HEADER[] = {0x78, 0x01};
enum { ZLIB_TRAILER_SIZE = 4 };

/* deflate_append uses this many bytes at the start of a band's scratch memory. */
size_t deflate_scratch_bytes(void);

/* A band compresses well and fast with about this many bytes of input. */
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
