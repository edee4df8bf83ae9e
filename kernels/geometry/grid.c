#include <imgfilter/kernel.h>

/* Paints a montage's ground. `columns` and `rows` are not zero where a border runs. */
IMF_POINT_KERNEL(paint_grid, (imf_dst, dst), (const uint8_t *, columns), (const uint8_t *, rows),
                 (float, line), (float, empty))
{
    imf_put(dst, x, y, z, columns[x] | rows[y] ? line : empty);
}
