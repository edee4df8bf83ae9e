/* Medians of small discs by sorting networks, four rows of pixels at a time.
 *
 * The samples common to the four windows are sorted once. Then those that a pair of windows adds
 * are sorted and merged in, and last each window's own. After each merge only the middle values,
 * which may still become the median, are kept.
 *
 * NaN is not treated: a kernel that meets it sets `nan_seen`. */
#ifndef KERNELS_RANK_NETWORK_H
#define KERNELS_RANK_NETWORK_H

#include "median.h"

enum { NETWORK_ROWS = 4 };

/* The largest discs. The CPU's is where sorted tiles become faster; a GPU's would be larger if its
 * kernels did not take so long to compile. */
enum { GPU_NETWORK_RADIUS = 5, GPU_NETWORK_SAMPLES = 89 };
enum { CPU_NETWORK_RADIUS = 10, CPU_NETWORK_SAMPLES = 325 };

/* How many of `merged` sorted values can be the median, with `to_come` more still to be added. */
#define STILL_POSSIBLE(merged, to_come) ((merged) < (to_come) + 1 ? (merged) : (to_come) + 1)

/* Batcher's odd-even merge of two sorted lists that lie end to end, the first `split` long. It
 * starts with the least power of two that suffices as a gap, and has a pass for that gap and each
 * half of it. A pass puts values i and i + gap in order where it compares them. */
#define MERGE_GAP_SUFFICES(gap, split, count) ((gap) >= (split) && (gap) >= (count) - (split))
#define MERGE_COMPARES(i, gap, first_gap, split)                                                   \
    ((gap) == (first_gap) ? (i) < (split) : (((i) + (first_gap) - (split)) & (gap)) != 0)

/* The GPU holds values in registers, so it has a kernel for each whole radius. A disc in between
 * is filled up with the least and the greatest key in turn, which leaves its median as it is. */

enum { NETWORK_TILE = 64, NETWORK_MARGIN = 8 };

/* A row of shared memory is a row of the tile with its margins, and then a tile's width of filler:
 * the least key in even rows and the greatest in odd ones. The filler is this far from a pixel to
 * the left, too, in the row before. */
enum { FILLER_DISTANCE = NETWORK_TILE + NETWORK_MARGIN, NETWORK_PITCH = 2 * FILLER_DISTANCE };

/* Bytes from the top window's centre to its samples: the common ones, those of its pair, and its
 * own. Those of the other windows are their mirror images. */
typedef struct network_taps {
    int32_t offset[GPU_NETWORK_SAMPLES];
} network_taps;

/* Over an extent whose left side is a multiple of this. */
enum { NETWORK_ALIGNMENT = 4 };
#define MEDIAN_NETWORK(radius)                                                                     \
    median_network_##radius, IMF_BLOCK(NETWORK_TILE, 2), IMF_TILE(NETWORK_TILE, NETWORK_TILE),     \
        (imf_src, src), (imf_dst, dst), (network_taps, taps), (uint32_t *, nan_seen)

/* The CPU follows a list of exchanges, each on STRIP_BYTES of keys in its scratch memory. That
 * begins with the rows that the windows cover, which have STRIP_MARGIN keys to either side. */

enum { STRIP_BYTES = 128, STRIP_MARGIN = 16, STRIP_PITCH = STRIP_BYTES + 2 * STRIP_MARGIN * 4 };

/* Offsets in the scratch memory. */
typedef struct exchange {
    int32_t a, b, low, high;
} exchange;

typedef struct network_program {
    int32_t length;
    int32_t medians[NETWORK_ROWS]; /* where it leaves them */
} network_program;

#define MEDIAN_PROGRAM                                                                             \
    median_program, IMF_BLOCK(1, 1), IMF_TILE(STRIP_BYTES, NETWORK_ROWS), (imf_src, src),          \
        (imf_dst, dst), (disc, window), (const void *, exchanges), (network_program, program),     \
        (uint32_t *, nan_seen)

#endif
