/* Codes a baseline JPEG's scan to the bits that libjpeg-turbo writes: its colour conversion, its
 * downsampling, its accurate integer DCT and its rounding, and its ways of padding the edges.
 *
 * A piece (see piece_output.h) is a few consecutive MCUs of one restart interval, and each thread
 * takes one 8 x 8 block. Strings fill their words from the top bit, and have no stuffed bytes. */
#ifndef KERNELS_CODEC_JPEG_WRITE_H
#define KERNELS_CODEC_JPEG_WRITE_H

#include "piece_output.h"

enum { JPEG_BLOCK_SAMPLES = 64 };

/* A multiple of the 1, 3 or 6 blocks of an MCU, and of a warp. */
enum { JPEG_WRITE_BLOCKS = 192 };

typedef struct jpeg_scan_layout {
    int32_t mcu_blocks; /* 1 for gray, 3 for 4:4:4 and 6 for 4:2:0 */
    int32_t mcus_across, mcus;
    int32_t interval_mcus, interval_pieces;
} jpeg_scan_layout;

/* A block's first coefficient is coded as a difference from the one before, so a piece also
 * transforms the MCU that precedes it. */
IMF_ANYWHERE_ int jpeg_piece_mcus(int mcu_blocks)
{
    return JPEG_WRITE_BLOCKS / mcu_blocks - 1;
}

/* An AC symbol is a run of zeros and the bit length of the coefficient after them. */
enum { JPEG_DC_SYMBOLS = 12, JPEG_AC_RUNS = 16, JPEG_AC_LENGTHS = 11 };

/* Each code is shifted left by 8, over its length. */
typedef struct jpeg_codes {
    uint32_t dc[JPEG_DC_SYMBOLS];
    uint32_t ac[JPEG_AC_LENGTHS][JPEG_AC_RUNS];
} jpeg_codes;

/* The DCT leaves its results 8 times too large, so each divisor is 8 times the file's. */
typedef struct jpeg_quantizer {
    uint32_t half_divisor;
    uint32_t reciprocal; /* 2^32 / divisor, rounded up, which divides 16-bit numbers exactly */
} jpeg_quantizer;

/* Index 0 is for luminance and 1 for chrominance. */
typedef struct jpeg_scan_tables {
    jpeg_quantizer quantizers[2][JPEG_BLOCK_SAMPLES]; /* by rows, not in zigzag order */
    jpeg_codes codes[2];
} jpeg_scan_tables;

#endif
