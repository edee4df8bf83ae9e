/* A terrain is an image of heights, on which maxima are found and from which a flood runs down.
 *
 * Its arrays have an element for each pixel of the image and of a frame one pixel wide, so that no
 * reader of a neighbour tests for the edge. A pixel is named by its index in them. The height is
 * NaN in the frame and on any background, and such pixels are said to be outside. */
#ifndef KERNELS_BINARY_TERRAIN_H
#define KERNELS_BINARY_TERRAIN_H

#include <imgfilter/kernel.h>

/* The height that marks a summit's pixels, once the summits are known. */
#define SUMMIT_HEIGHT IMF_INFINITY

IMF_FN int framed_index(int x, int y, int width)
{
    return (y + 1) * (width + 2) + x + 1;
}

IMF_FN int column_of(int at, int width)
{
    return at % (width + 2) - 1;
}

IMF_FN int row_of(int at, int width)
{
    return at / (width + 2) - 1;
}

IMF_FN bool is_on_border(int at, int width, int height)
{
    const int x = column_of(at, width), y = row_of(at, width);
    return x == 0 || y == 0 || x == width - 1 || y == height - 1;
}

/* Directions count clockwise from up, from 0 to 7. */
IMF_FN int step_across(int direction)
{
    return (direction > 0 && direction < 4) - (direction > 4);
}

IMF_FN int step_down(int direction)
{
    return (direction > 2 && direction < 6) - (direction < 2 || direction > 6);
}

IMF_FN int opposite(int direction)
{
    return direction ^ 4;
}

IMF_FN int neighbor_of(int at, int direction, int width)
{
    return at + step_down(direction) * (width + 2) + step_across(direction);
}

/* An item of find_height_range takes this many rows, or all would queue for the result. */
enum { RANGE_ROWS = 16 };

/* A kernel over pixels has an item for each in a list, and a row of items for each time that the
 * list is repeated, one row of the image further down. A sparse terrain lists its own pixels, once.
 * Any other lists only the image's first row, so some of the items may be outside. */
IMF_FN int listed_pixel(const int32_t *pixels, int x, int y, int width)
{
    return pixels[x] + y * (width + 2);
}

/* The list ends with this many zeros, for prefetch to read. */
enum { PREFETCH_DISTANCE = 64 };

/* Asks a CPU for the word of `array` at a pixel further down the list. A mask's runs are too short
 * for it to foresee that by itself. */
IMF_FN void prefetch(const void *array, const int32_t *pixels, int x, int y, int width)
{
#if !IMF_GPU
    __builtin_prefetch((const uint32_t *)array +
                       listed_pixel(pixels, x + PREFETCH_DISTANCE, y, width));
#endif
}

#endif
