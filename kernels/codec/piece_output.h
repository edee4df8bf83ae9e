/* An encoder cuts its image into pieces, and a block of threads turns each into a string of bits.
 * A block learns the length of its string only as it works, so it takes the next free words of one
 * shared output and notes where they are. The host joins the strings in the right order. An image
 * thus needs one launch, however its bits fall.
 *
 * The output is a piece_totals, then a piece_entry for each piece, then the strings. */
#ifndef KERNELS_CODEC_PIECE_OUTPUT_H
#define KERNELS_CODEC_PIECE_OUTPUT_H

#include <imgfilter/types.h>

/* The host zeroes this before the launch. */
typedef struct piece_totals {
    uint64_t string_words; /* counts the strings that did not fit too */
    uint64_t is_refused;   /* a kernel found that the image cannot be coded this way */
} piece_totals;

typedef struct piece_entry {
    uint32_t first_word; /* from the start of the output */
    uint32_t bits;
    uint32_t checksum;
} piece_entry;

enum {
    PIECE_TOTALS_WORDS = sizeof(piece_totals) / sizeof(uint32_t),
    PIECE_ENTRY_WORDS = sizeof(piece_entry) / sizeof(uint32_t),
};

/* The output's layout, in words from its start. */
typedef struct piece_space {
    uint32_t strings_start, end;
} piece_space;

#endif
