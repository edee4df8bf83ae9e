/* Lists the distinct colours of an 8-bit RGB image, with how many pixels have each: count them,
 * find how many entries each cell of the colour cube needs, and write the cells end to end.
 *
 * The list is itself an image, LIST_WIDTH wide: three planes of colour and one of weight. Each
 * patch of it holds colours that are near each other, so few centres compete for it. */
#ifndef KERNELS_KMEANS_COLORS_H
#define KERNELS_KMEANS_COLORS_H

#include "kmeans.h"

/* Cells are numbered in Z order, and the colours within one by their keys. */
enum { CELL_SIDE = 8, CELL_COLORS = 512, CELL_BITS = 15, CELL_COUNT = 1 << CELL_BITS };

/* A commoner colour takes several entries, which keeps a patch's sums exact in a float. */
enum { MAX_ENTRY_WEIGHT = 255 };

/* A narrow list spreads over more GPU blocks, but rows are padded to 64 bytes. */
enum { LIST_WIDTH = 64, LIST_PATCHES = LIST_WIDTH / PATCH_SIDE, WEIGHT_PLANE = COLOR_AXES };

IMF_FN int color_key(int red, int green, int blue)
{
    return red << 16 | green << 8 | blue;
}

/* A colour's key is the sum of key_of_cell and, for its place in the cell, key_of_place. */
IMF_FN int key_of_cell(int cell)
{
    int key = 0;
    IMF_UNROLL
    for (int bit = 0; bit < CELL_BITS; bit++)
        key |= (cell >> bit & 1) * CELL_SIDE << (bit % 3 * 8 + bit / 3);
    return key;
}

IMF_FN int key_of_place(uint32_t place)
{
    return color_key(place / (CELL_SIDE * CELL_SIDE), place / CELL_SIDE % CELL_SIDE,
                     place % CELL_SIDE);
}

IMF_FN uint32_t entries_for(uint32_t pixels)
{
    return (pixels + MAX_ENTRY_WEIGHT - 1) / MAX_ENTRY_WEIGHT;
}

IMF_FN void write_entry(imf_dst_u8 list, uint32_t entry, int key, uint32_t weight)
{
    const uint32_t patch_index = entry / BATCH, place = entry % BATCH;
    const int x = (int)(patch_index % LIST_PATCHES * PATCH_SIDE + place % PATCH_SIDE);
    const int y = (int)(patch_index / LIST_PATCHES * PATCH_SIDE + place / PATCH_SIDE);
    for (int plane = 0; plane < COLOR_AXES; plane++)
        IMF_AT(list, x, y, plane) = (uint8_t)(key >> (16 - 8 * plane));
    IMF_AT(list, x, y, WEIGHT_PLANE) = (uint8_t)weight;
}

/* On a GPU `counts` is one row, which starts as zeros and has a word for each key. */
enum { COLOR_COUNT = 1 << 24 };

/* Threads of the CPU would spend their time fetching such words from each other. So each band of
 * the image has a row of `counts` to itself, which holds a band_counts. Only the cells that the
 * band meets take up memory, a byte for each colour; a byte that wraps round leaves a carry. */
enum { CARRY = 256 };

typedef struct band_carry {
    uint32_t place, earlier; /* the cell's carry before this one */
} band_carry;

typedef struct band_counts {
    /* For each cell: where in `bytes` it starts, and its last carry; 0 for none. */
    uint32_t start[CELL_COUNT], last_carry[CELL_COUNT];
    uint32_t cells_used, carries_used;
    uint8_t bytes[CELL_COLORS + COLOR_COUNT];
    /* The carries follow: an unused one, and at most one for each CARRY pixels. */
} band_counts;

/* Over the area on a GPU, and over a plane for each band on the CPU. */
#define KMEANS_COUNT_COLORS                                                                        \
    kmeans_count_colors, IMF_BLOCK(128, 4), IMF_TILE(128, 32), (imf_src_u8, image),                \
        (imf_src_u8, mask), (point_space, space), (imf_dst_u32, counts)

/* Over all the cells. The first finds how many entries each takes; the second writes them between
 * its `starts` and the next cell's, in a list that starts as zeros. */
#define KMEANS_SIZE_CELLS                                                                          \
    kmeans_size_cells, IMF_BLOCK(128, 1), IMF_TILE(4, 1), (imf_src_u32, counts), (uint32_t *, sizes)
#define KMEANS_LIST_CELLS                                                                          \
    kmeans_list_cells, IMF_BLOCK(128, 1), IMF_TILE(4, 1), (imf_src_u32, counts),                   \
        (const uint32_t *, starts), (imf_dst_u8, list)

#endif
