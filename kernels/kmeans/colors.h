/* Lists the distinct colours of an 8-bit RGB image, with how many pixels have each.
 *
 * The list is itself an image, LIST_WIDTH wide: three planes of colour and one of weight. Each
 * patch of it holds colours that are near each other, so few centres compete for it. */
#ifndef KERNELS_KMEANS_COLORS_H
#define KERNELS_KMEANS_COLORS_H

#include "kmeans.h"

/* The histogram has a word for each colour, at color_key. */
enum { COLOR_COUNT = 1 << 24 };

/* The list takes the colour cube a cell at a time, in Z order. */
enum { CELL_SIDE = 8, CELL_BITS = 15, CELL_COUNT = 1 << CELL_BITS };

/* A commoner colour takes several entries, which keeps a patch's sums exact in a float. */
enum { MAX_ENTRY_WEIGHT = 255 };

enum { LIST_WIDTH = BLOCK_PATCHES * PATCH_SIDE, WEIGHT_PLANE = COLOR_AXES };

IMF_FN int color_key(int red, int green, int blue)
{
    return red << 16 | green << 8 | blue;
}

/* Adds to a histogram that starts as zeros. `mask` is read only if `masked`. */
#define KMEANS_COUNT_COLORS                                                                        \
    kmeans_count_colors, IMF_BLOCK(256, 1), IMF_TILE(256, 8), (imf_src_u8, image),                 \
        (imf_src_u8, mask), (int, masked), (uint32_t *, histogram)

/* An item of these is a cell. The first finds how many entries each takes; the second writes them
 * between its `starts` and the next cell's, in a list that starts as zeros. */
#define KMEANS_SIZE_CELLS                                                                          \
    kmeans_size_cells, IMF_BLOCK(128, 1), IMF_TILE(4, 1), (const uint32_t *, histogram),           \
        (uint32_t *, sizes)
#define KMEANS_LIST_CELLS                                                                          \
    kmeans_list_cells, IMF_BLOCK(128, 1), IMF_TILE(4, 1), (const uint32_t *, histogram),           \
        (const uint32_t *, starts), (imf_dst_u8, list)

#endif
