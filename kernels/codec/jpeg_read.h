/* Decodes a baseline JPEG to the samples that libjpeg-turbo gives.
 *
 * Huffman codes resynchronise by themselves: a decoder that starts at a wrong place soon falls into
 * step with the right one (Weissenberger and Schmidt, "Accelerating JPEG Decompression on GPUs").
 * So the scan is cut into pieces, one for each thread. In running order:
 *
 * - jpeg_read_synchronise decodes pieces until each starts where the last ends.
 * - jpeg_read_locate finds each unit's bits.
 * - jpeg_read_predict sums the differences between DC coefficients.
 * - jpeg_read_idct decodes a unit's AC coefficients, and transforms it.
 * - jpeg_read_color upsamples, and converts YCbCr to RGB.
 * - jpeg_read_turn applies the orientation.
 *
 * A unit is the standard's data unit, 8 x 8 samples of one component. An interval is the data
 * between two restart markers, or all of a scan that has none. */
#ifndef KERNELS_CODEC_JPEG_READ_H
#define KERNELS_CODEC_JPEG_READ_H

#include <imgfilter/types.h>

enum { UNIT_SIDE = 8, UNIT_SIZE = 64, MAX_SCAN_COMPONENTS = 3 };

/* A GPU block takes a group of pieces. Only the last piece of an interval may be shorter. */
enum { PIECE_BYTES = 64, GROUP_PIECES = 224 };

/* The kernels may read this far past the end of the stream. */
enum { STREAM_PADDING = 16 };

/* The pixels of a row in one item of jpeg_read_color, and of jpeg_read_turn. */
enum { COLOR_ITEM_WIDTH = 8, TURN_ITEM_WIDTH = 4 };

/* A symbol packs what a Huffman code says into 16 bits: the length of the code with the value that
 * follows it, the length of that value, and how many coefficients it moves on. */
#define SYMBOL(bits, value_bits, advance) ((bits) | (value_bits) << 5 | (advance) << 9)
#define SYMBOL_BITS(symbol)               ((symbol) % 32)
#define SYMBOL_VALUE_BITS(symbol)         ((symbol) / 32 % 16)
#define SYMBOL_ADVANCE(symbol)            ((symbol) / 512)

enum { SHORT_CODE_BITS = 10, MAX_CODE_BITS = 16 };

/* Bits that are no code read as a coefficient beyond the unit, which is damage as well. */
enum { NO_SUCH_CODE = SYMBOL(MAX_CODE_BITS, 1, UNIT_SIZE + 1) };

typedef struct __attribute__((aligned(16))) code_table {
    uint16_t by_prefix[1 << SHORT_CODE_BITS]; /* symbols; 0 where the code is longer */
    uint16_t by_rank[256];                    /* symbols, in the order of their codes */
    /* By length: the first 16 bits that are past every such code, and a code's rank less itself. */
    int32_t limit[MAX_CODE_BITS + 1], rank_offset[MAX_CODE_BITS + 1];
} code_table;

typedef struct component_layout {
    int32_t across, down; /* its units in an MCU */
    int32_t first_unit;   /* within an MCU */
    /* In the order of the stream: each coefficient's quantiser, and its place in the unit. */
    uint16_t quantiser[UNIT_SIZE];
    uint8_t place[UNIT_SIZE];
} component_layout;

typedef struct scan_tables {
    code_table codes[2 * MAX_SCAN_COMPONENTS]; /* for each component DC, then AC */
    component_layout components[MAX_SCAN_COMPONENTS];
} scan_tables;

typedef struct scan_layout {
    int32_t piece_count, component_count, mcus_across;
    uint32_t unit_count, interval_units, mcu_units;
    uint32_t unit_components; /* two bits for each unit of an MCU */
    /* The units after which the choice of tables repeats. It is 1 if the components have the same
     * tables, for then nothing in the stream tells the units of an MCU apart. */
    uint32_t table_period;
} scan_layout;

/* A piece ends where the next begins; one more follows the last, in an interval of its own. */
typedef struct scan_piece {
    uint32_t first_bit, interval;
} scan_piece;

typedef struct piece_result {
    /* From jpeg_read_synchronise: the decoder's states, which are 0 at the start of an interval,
     * and how many units begin in the piece. */
    uint32_t entry, exit, units;
    /* From jpeg_read_locate, which leaves out units beyond the end of the interval. */
    uint32_t first_unit, end_unit;
    uint64_t dc_sums;
} piece_result;

typedef struct group_result {
    uint64_t units, dc_sums;
    uint32_t exit[2]; /* after even and after odd launches of jpeg_read_synchronise */
} group_result;

typedef struct unit_start {
    uint32_t ac_bit;
    int32_t dc; /* at first its difference from the one before */
} unit_start;

/* Words that a kernel sets to 1. Each is read only by later kernels, which then do nothing. */
enum {
    FOUND_OUT_OF_STEP, /* more launches of jpeg_read_synchronise are needed */
    FOUND_DAMAGE,
    FOUND_WILD_DC,
    /* libjpeg-turbo's own versions of the transform disagree about such values. */
    FOUND_WILD_SAMPLE,
    FINDING_COUNT
};

/* libjpeg-turbo's SIMD transforms add pairs of values in 16 bits. */
enum { MAX_TRANSFORMED = (1 << 14) - 1 };

/* How the second and third components become colours. */
typedef struct color_layout {
    int32_t x_shift, y_shift; /* 1 where they have half the samples */
    int32_t interpolates, is_ycbcr;
} color_layout;

#endif
