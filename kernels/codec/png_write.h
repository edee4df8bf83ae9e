/* Makes a PNG's compressed rows. One of the first two kernels writes the rows as the file holds
 * them, each after its filter's number, and png_write_deflate compresses that stream.
 *
 * A piece (see piece_output.h) becomes one Deflate block with its own Huffman codes. It ends on a
 * byte, and its entry has the Adler-32 of its input. Strings fill their words from the lowest bit.
 *
 *     png_write_rows.c      filtering, and palette indexes
 *     png_write_matches.h   finding repeats
 *     png_write_codes.h     fitting Huffman codes, and a block's header
 *     png_write_deflate.c   a piece from start to end */
#ifndef KERNELS_CODEC_PNG_WRITE_H
#define KERNELS_CODEC_PNG_WRITE_H

#include "piece_output.h"

/* Each thread parses and codes one segment of a piece. A segment is as long as the longest match,
 * which never leaves it. */
enum { DEFLATE_SEGMENT_BYTES = 258, DEFLATE_SEGMENTS = 512 };
enum { DEFLATE_PIECE_BYTES = DEFLATE_SEGMENT_BYTES * DEFLATE_SEGMENTS };

/* The stream is read in aligned words, up to this far past its end. */
enum { DEFLATE_STREAM_PADDING = 16 };

/* One launch of png_write_deflate takes at most this many pieces. It needs a token of 16 bits for
 * each of their bytes. */
enum { DEFLATE_PIECES_AT_ONCE = 256 };

typedef struct png_stream_layout {
    int32_t size;              /* of the whole stream */
    int32_t row_size;          /* with the filter's number */
    int32_t pixel_size;        /* 1 for indexes */
    int32_t holds_differences; /* of pixels, and not indexes */
} png_stream_layout;

/* Each colour is red << 24 | green << 16 | blue << 8 | its index, and they are in rising order. */
typedef struct png_palette {
    uint32_t colors[256];
    int32_t count;
    int32_t bits; /* of an index: 1, 2, 4 or 8 */
} png_palette;

#endif
