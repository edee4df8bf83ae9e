/* The numbers of Deflate (RFC 1951) and of its checksum, for the kernels that read and write it. */
#ifndef KERNELS_CODEC_DEFLATE_FORMAT_H
#define KERNELS_CODEC_DEFLATE_FORMAT_H

#include <imgfilter/types.h>

enum { STORED_BLOCK, FIXED_BLOCK, DYNAMIC_BLOCK };

/* The three alphabets: literals and lengths, distances, and the header's code lengths. */
enum {
    END_OF_BLOCK = 256,
    FIRST_LENGTH_SYMBOL = 257,
    LITERAL_SYMBOLS = 286,
    DISTANCE_SYMBOLS = 30
};
enum { REPEAT_LENGTH = 16, FEW_ZEROS = 17, MANY_ZEROS = 18, HEADER_SYMBOLS = 19 };
enum { MAX_CODE_BITS = 15, MAX_HEADER_CODE_BITS = 7 };

enum { MIN_MATCH = 3, MAX_MATCH = 258, MAX_DISTANCE = 32768 };

enum { ADLER_MODULUS = 65521 };

/* A header gives the lengths of its own code in this order of their symbols. */
#define HEADER_ORDER                                                                               \
    {                                                                                              \
        16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15                           \
    }

IMF_ANYWHERE_ int header_extra_bits(int symbol)
{
    if (symbol < REPEAT_LENGTH)
        return 0;
    return symbol == MANY_ZEROS ? 7 : symbol - REPEAT_LENGTH + 2;
}

#endif
