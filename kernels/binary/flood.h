/* Grows a terrain's summits downhill, level by level, without letting any two meet.
 *
 * A pixel waits at its own level, and on the terrain's rim at the lower ones too. A level is
 * flooded in passes, which take the eight directions in turn until no pixel can be set. A pass
 * sets, all at once, each waiting pixel that has a set neighbour behind it and joins no two groups
 * of them.
 *
 * Here a row of pixels is a word of bits, and a tile takes a step of eight passes without hearing
 * from the others. For that it is padded on each side with a halo of one pixel for each pass.
 * cutout_flood.h gets the same result for a small object, from a queue of its pixels. */
#ifndef KERNELS_BINARY_FLOOD_H
#define KERNELS_BINARY_FLOOD_H

#include "levels.h"

enum { STEP_PASSES = 8, FLOOD_HALO = STEP_PASSES };
enum { PADDED_WIDTH = 64, PADDED_HEIGHT = 128 };
enum {
    FLOOD_TILE_WIDTH = PADDED_WIDTH - 2 * FLOOD_HALO,
    FLOOD_TILE_HEIGHT = PADDED_HEIGHT - 2 * FLOOD_HALO,
};

/* The bits of a padded row that are the tile's own. */
#define TILE_BITS (~0ull >> 2 * FLOOD_HALO << FLOOD_HALO)

/* The tiles are numbered down each column in turn. */
typedef struct flood_grid {
    int32_t across, down;
} flood_grid;

typedef struct level_set {
    uint32_t words[(SUMMIT_LEVEL + 1) / 32];
} level_set;

typedef struct flood_tile {
    level_set levels; /* those in it and its halo */
    uint32_t due;     /* the last step for which a change in it or its halo calls */
    int32_t level;    /* that its `waiting` is for */
} flood_tile;

/* The outermost pixels never wait, since the tile cannot see all their neighbours. */
typedef struct padded_tile {
    uint64_t level_bits[LEVEL_BITS][PADDED_HEIGHT];
    uint64_t rim[PADDED_HEIGHT];
    uint64_t waiting[PADDED_HEIGHT]; /* or already set */
} padded_tile;

/* The device moves from level to level by itself, so that a GPU need not be waited for after each
 * step. A step writes the elements for its own parity, and reads the others. */
typedef struct flood_progress {
    level_set levels;     /* all that occur */
    int32_t level[2];     /* 0 once the flood is done */
    uint32_t repeated[2]; /* the step that must take that level again */
} flood_progress;

/* The set pixels are held in strips: a word for each row of a column of padded tiles, with only its
 * TILE_BITS. There is a strip of zeros at either side. */
IMF_FN int strip_length(flood_grid grid)
{
    return grid.down * FLOOD_TILE_HEIGHT + 2 * FLOOD_HALO;
}

/* Returns the index of the word for row `y` of the image. */
IMF_FN int strip_word(flood_grid grid, int column, int y)
{
    return (column + 1) * strip_length(grid) + FLOOD_HALO + y;
}

/* Returns a word of the strips, with the halo that those beside it hold. */
IMF_FN uint64_t padded_row(const uint64_t *word, int length)
{
    return word[-length] >> FLOOD_TILE_WIDTH | word[0] | word[length] << FLOOD_TILE_WIDTH;
}

/* Returns the direction of pass 0 to 7: ImageJ's order, as hexadecimal digits from the right. */
IMF_FN int direction_of_pass(int pass)
{
    return 0x62405137 >> 4 * pass & 7;
}

/* The set pixels of a row, and of those above and below it. */
typedef struct three_rows {
    uint64_t above, own, below;
} three_rows;

/* Returns the pixels of the row whose neighbour in `direction` is set. */
IMF_FN uint64_t set_toward(three_rows set, int direction)
{
    const int dx = step_across(direction), dy = step_down(direction);
    const uint64_t row = dy < 0 ? set.above : dy > 0 ? set.below : set.own;
    return dx < 0 ? row << 1 : dx > 0 ? row >> 1 : row;
}

/* Returns the pixels of the row that have a set neighbour behind them in pass 0 to 7. */
IMF_FN uint64_t set_behind(three_rows set, int pass)
{
    return set_toward(set, opposite(direction_of_pass(pass)));
}

/* Returns the unset pixels whose set neighbours form one group. A set side also fills the corners
 * next to it, so each group ends before an unset side, unless it is the whole ring. */
IMF_FN uint64_t settable_pixels(three_rows set)
{
    uint64_t one_end = 0, two_ends = 0;
    IMF_UNROLL
    for (int side = 0; side < 8; side += 2) {
        const uint64_t end =
            (set_toward(set, side) | set_toward(set, side + 1)) & ~set_toward(set, (side + 2) % 8);
        two_ends |= one_end & end;
        one_end |= end;
    }
    return (one_end | set.above) & ~(two_ends | set.own);
}

#endif
