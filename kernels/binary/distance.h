/* ImageJ's distance map, which is not an exact transform: the least of four sweeps, each from one
 * corner, in which a pixel inherits the nearest source of three neighbours already visited.
 *
 * The result is an array of squared distances laid out as terrain.h says. It starts as all ones,
 * and stays so in the frame and on the background. Several planes follow each other, each in its
 * own frame. */
#ifndef KERNELS_BINARY_DISTANCE_H
#define KERNELS_BINARY_DISTANCE_H

#include "terrain.h"

#define ROOT_TWO 1.41421356f

enum { SWEEPS = 4, SWEEP_TILE = 32 };

/* The CPU keeps this many rows of sources: the last two, each as both sweeps along it left them. */
enum { SWEEP_ROWS = 4 };

/* The sources that one sweep of a tile hands on to the next tiles. */
typedef struct tile_edges {
    uint32_t bottom[SWEEP_TILE], right[SWEEP_TILE];
} tile_edges;

/* Over the places on each diagonal of each plane's tiles; a diagonal has as many as the shorter
 * side has tiles. `edges` starts as all ones. It has one in which to count tasks, and then SWEEPS
 * for each tile. */
#define SWEEP_TILES                                                                                \
    sweep_tiles, IMF_BLOCK(SWEEPS *SWEEP_TILE, 1), IMF_TILE(1, 1), (imf_src_u32, bits),            \
        (int, width), (int, height), (tile_edges *, edges), (uint32_t *, squares)

/* Returns where a plane's frame begins among the squares. */
IMF_FN int64_t plane_start(int plane, int width, int height)
{
    return (int64_t)plane * (width + 2) * (height + 2);
}

IMF_FN int tiles_along(int length)
{
    return (length - 1) / SWEEP_TILE + 1;
}

IMF_FN float distance_from_square(uint32_t square)
{
    return sqrtf((float)imf_max((int32_t)square, 0));
}

/* A source is held as the way back to it: rows in the high half of a word, columns in the low.
 * One beyond FARTHEST_SQUARE counts as none, so the halves never overflow in any image. */
#define ONE_COLUMN      1u
#define ONE_ROW         0x10000u
#define NO_SOURCE       0x80008000u
#define FARTHEST_SQUARE 0x7fffffffu

typedef struct nearest_source {
    uint32_t offset, square;
} nearest_source;

IMF_FN uint32_t square_of(uint32_t offset)
{
    const uint32_t rows = offset >> 16, columns = offset & 0xffff;
    return rows * rows + columns * columns;
}

IMF_FN nearest_source nearer_source(nearest_source best, uint32_t offset, bool wins_ties)
{
    const uint32_t square = square_of(offset);
    const bool wins = wins_ties ? square <= best.square : square < best.square;
    best.offset = wins ? offset : best.offset;
    best.square = square < best.square ? square : best.square;
    return best;
}

/* A foreground pixel's source, from those of its visited neighbours. Ties go to the earliest
 * argument, but `above` is weighed last because on a GPU it arrives last. */
IMF_FN nearest_source inherit_source(uint32_t above, uint32_t diagonal, uint32_t beside)
{
    nearest_source best = {NO_SOURCE, FARTHEST_SQUARE};
    best = nearer_source(best, diagonal + ONE_ROW + ONE_COLUMN, false);
    best = nearer_source(best, beside + ONE_COLUMN, false);
    return nearer_source(best, above + ONE_ROW, true);
}

#endif
