/* Inflates a Deflate stream in pieces, all at once.
 *
 * The stream is cut into segments of equal size, and a *piece* starts at the first thing in a
 * segment that looks like a block's header. It runs on until a block ends where another piece
 * starts. The true pieces form a chain from the first; no false one is ever reached.
 *
 * A match may copy from before its piece. Such a byte is first written as a reference, which says
 * how far before the piece its source lies.
 *
 *     png_read_find_pieces      where each segment's piece starts
 *     png_read_measure_pieces   where each ends, and its size; the host then follows the chain
 *     png_read_inflate_pieces   bytes and references
 *     png_read_resolve_tails    the end of each piece in turn, which is all that later ones need
 *     png_read_resolve_pieces   the rest, and the checksum */
#ifndef KERNELS_CODEC_PNG_READ_INFLATE_H
#define KERNELS_CODEC_PNG_READ_INFLATE_H

#include "deflate_format.h"

/* A header is read to its end before its position is checked, up to this far past the stream's. */
enum { INFLATE_STREAM_PADDING = 1024 };

/* The start of a segment that has no piece. */
#define NO_PIECE 0xffffffffu

typedef struct inflate_layout {
    uint32_t bits, segment_bits;
} inflate_layout;

/* `next` is the segment of the piece that follows, or one of these. */
enum { PIECE_ENDS_STREAM = -1, PIECE_FAILED = -2 };

typedef struct measured_piece {
    int32_t next, size;
    uint32_t checksum; /* the stream's own, if the piece ends it */
} measured_piece;

/* A link of the chain, and its place in the output. */
typedef struct placed_piece {
    int32_t segment, start, size;
} placed_piece;

/* The values above a byte's refer to the positions -1, -2 and so on of their piece. */
enum { FIRST_REFERENCE = 256 };

IMF_ANYWHERE_ uint16_t reference_to(int position)
{
    return (uint16_t)(FIRST_REFERENCE - 1 - position);
}

IMF_ANYWHERE_ int referred_position(int reference)
{
    return FIRST_REFERENCE - 1 - reference;
}

/* The host zeroes these. The sums are the two halves of Adler-32, not yet reduced. */
typedef struct inflate_totals {
    uint64_t byte_sum, weighted_sum;
    uint32_t reaches_before_start;
} inflate_totals;

#endif
