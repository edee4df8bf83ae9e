/* What ball_shrink does, without the smoothing. */
#include "ball.h"

IMF_KERNEL(ball_shrink_unsmoothed, (imf_src, src), (imf_dst_f32, cells), (cell_grid, grid))
{
    const int column = grid.x + x, row = grid.y + y, side = 1 << grid.shift;
    float least = IMF_FLOAT_MAX;
    if (column >= 0 && column < grid.width && row >= 0 && row < grid.height) {
        const int left = column * side, top = row * side;
        for (int dy = 0; dy < imf_min(side, src.height - top); dy++)
            for (int dx = 0; dx < imf_min(side, src.width - left); dx++)
                least = imf_minf(least, grid.use.sign * imf_get(src, left + dx, top + dy, z));
    }
    IMF_AT(cells, x, y, z) = least + 0.0f; /* never -0 */
}
