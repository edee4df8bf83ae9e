/* A quarter turn. */
#ifndef KERNELS_GEOMETRY_TURN_H
#define KERNELS_GEOMETRY_TURN_H

#include <imgfilter/kernel.h>

/* A GPU block of TURN_COLUMNS x TURN_ROWS threads turns a square tile of TURN_TILE pixels a side.
 */
enum { TURN_TILE = 64, TURN_COLUMNS = 32, TURN_ROWS = 8 };

/* The extent is that of `dst`. */
#define TURN                                                                                       \
    turn, IMF_BLOCK(TURN_COLUMNS, TURN_ROWS), IMF_TILE(TURN_TILE, TURN_TILE), (imf_src, src),      \
        (imf_dst, dst), (int, clockwise)

/* Where the pixels of a column, and of a row, of `dst` come from. */

IMF_FN int turn_source_row(imf_src src, int x, int clockwise)
{
    return clockwise ? src.height - 1 - x : x;
}

IMF_FN int turn_source_column(imf_src src, int y, int clockwise)
{
    return clockwise ? y : src.width - 1 - y;
}

#endif
