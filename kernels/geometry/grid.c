#include "grid.h"

/* Paints a montage's ground. `columns` and `rows` are not zero where a border runs. */
IMF_POINT_KERNEL(paint_grid, (imf_dst, dst), (const uint8_t *, columns), (const uint8_t *, rows),
                 (float, line), (float, empty))
{
    imf_put(dst, x, y, z, columns[x] | rows[y] ? line : empty);
}

/* Copies slices into their places in a montage, from tile number `first` on. */
IMF_POINT_KERNEL(place_tiles, (imf_src, tiles), (imf_dst, dst), (tile_grid, grid), (int, first))
{
    const int number = first + z / dst.depth;
    imf_put_raw(dst, number % grid.columns * grid.x_step + x,
                number / grid.columns * grid.y_step + y, z % dst.depth,
                imf_get_raw(tiles, x, y, z));
}
