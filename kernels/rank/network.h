/* Medians of small discs by sorting networks, four rows of pixels at a time.
 *
 * The samples common to the four windows are sorted once. Then those that a pair of windows adds
 * are sorted and merged in, and last each window's own. After each merge only the middle values,
 * which may still become the median, are kept.
 *
 * NaN is not left out: a kernel that meets it sets `nan_seen`, and is wrong near it. */
#ifndef KERNELS_RANK_NETWORK_H
#define KERNELS_RANK_NETWORK_H

#include "common/sorting_network.h"
#include "median.h"

enum { NETWORK_ROWS = 4 };

/* The largest discs. The CPU's is where sorted tiles become faster; a GPU's would be a little
 * larger if its networks did not take so long to compile. */
enum { GPU_NETWORK_RADIUS = 8, GPU_FLOAT_NETWORK_RADIUS = 6, GPU_NETWORK_SAMPLES = 213 };
enum { CPU_NETWORK_RADIUS = 10, CPU_NETWORK_SAMPLES = 325 };

/* How many of `merged` sorted values can be the median, with `to_come` more still to be added. */
#define STILL_POSSIBLE(merged, to_come) ((merged) < (to_come) + 1 ? (merged) : (to_come) + 1)

/* The GPU holds values in registers, so it has a network for each whole radius. A disc in between
 * is filled up with the least and the greatest key in turn, which leaves its median as it is. */

/* The GPU sorts words, which hold a float's key or two neighbouring integer samples. */
IMF_FN int word_pixels(imf_type type)
{
    return type == IMF_F32 ? 1 : 2;
}

/* A row of shared memory has three parts: the tile's words with a margin on either side; for
 * integers, the same again from one pixel to the right; and a tile's width of filler, which is the
 * least key in every other row and the greatest in the rest. */
enum {
    NETWORK_TILE_WORDS = 64,
    NETWORK_TILE_ROWS = 32,
    NETWORK_MARGIN = 8,
    NETWORK_ODD_WORDS = NETWORK_TILE_WORDS + 2 * NETWORK_MARGIN, /* where the second part begins */
    NETWORK_PITCH = 2 * NETWORK_ODD_WORDS + NETWORK_TILE_WORDS,
    FILLER_DISTANCE = 2 * NETWORK_ODD_WORDS - NETWORK_MARGIN, /* from a word to its filler */
};

typedef struct network_layout {
    imf_type type;
    int32_t radius, has_filler;
    /* Bytes from the top window's centre to the samples of each stage in turn: those common to
     * all; and for each pair of windows, those that they share and then each one's own. */
    int32_t taps[GPU_NETWORK_SAMPLES + 5 * (2 * GPU_NETWORK_RADIUS + 1)];
} network_layout;

/* Over words, from a multiple of NETWORK_ALIGNMENT, by rows. A kernel holds the networks up to a
 * radius, which need about as many registers. Planes of any type are passed as u8, or each network
 * would be compiled once for each type. */
enum { NETWORK_ALIGNMENT = 4 };
#define MEDIAN_NETWORKS_TO(radius)                                                                 \
    median_networks_to_##radius, IMF_BLOCK(NETWORK_TILE_WORDS, 2),                                 \
        IMF_TILE(NETWORK_TILE_WORDS, NETWORK_TILE_ROWS), (imf_src_u8, src), (imf_dst_u8, dst),     \
        (network_layout, layout), (uint32_t *, nan_seen)

/* The CPU follows a list of exchanges, each on STRIP_BYTES of keys in its scratch memory. That
 * begins with the rows that the windows cover, which have STRIP_MARGIN keys to either side. */

enum { STRIP_BYTES = 128, STRIP_MARGIN = 16, STRIP_PITCH = STRIP_BYTES + 2 * STRIP_MARGIN * 4 };

/* Offsets in the scratch memory. */
typedef struct exchange {
    int32_t a, b, low, high;
} exchange;

typedef struct network_program {
    int32_t length;
    int32_t medians[NETWORK_ROWS]; /* where the program leaves them */
} network_program;

#define MEDIAN_PROGRAM                                                                             \
    median_program, IMF_BLOCK(1, 1), IMF_TILE(STRIP_BYTES, NETWORK_ROWS), (imf_src, src),          \
        (imf_dst, dst), (disc, window), (const void *, exchanges), (network_program, program),     \
        (uint32_t *, nan_seen)

#endif
