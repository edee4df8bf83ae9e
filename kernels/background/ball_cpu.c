/* Each stage works along rows, in runs that fit the cache and in loops that vectorise. */
#include "ball.h"

IMF_FN void smooth_across(float *restrict out, imf_src src, int left, int count, int y, int z)
{
    float row[BALL_RUN + 2];
    y = imf_clamp(y, 0, src.height - 1);
    row[0] = imf_get_clamped(src, left - 1, y, z);
    for (int i = 0; i < count; i++)
        row[i + 1] = imf_get(src, left + i, y, z);
    row[count + 1] = imf_get_clamped(src, left + count, y, z);
    for (int i = 0; i < count; i++)
        out[i] = smooth_three(row[i], row[i + 1], row[i + 2]);
}

/* Halves the row `shift` times. */
IMF_FN void keep_least_of_cells(float *restrict cells, float *least, int cell_count, int shift)
{
    for (int count = cell_count << shift; count > cell_count; count /= 2) {
        IMF_INDEPENDENT
        for (ptrdiff_t i = 0; i < count / 2; i++)
            least[i] = imf_minf(least[2 * i], least[2 * i + 1]);
    }
    for (int i = 0; i < cell_count; i++)
        cells[i] = least[i] + 0.0f; /* never -0 */
}

/* `part` is in the image's cells: inside it, and at most BALL_RUN pixels wide. */
IMF_FN void shrink_run(imf_src src, imf_dst_f32 cells, cell_grid grid, imf_rect part, int z)
{
    const int left = part.x << grid.shift, top = part.y << grid.shift;
    const int count = imf_min(part.width << grid.shift, src.width - left);
    float across[3][BALL_RUN] = {{0}}, least[BALL_RUN] = {0};
    smooth_across(across[(top + 2) % 3], src, left, count, top - 1, z);
    smooth_across(across[top % 3], src, left, count, top, z);

    for (int row = part.y, y = top; row < part.y + part.height; row++) {
        for (int i = 0; i < part.width << grid.shift; i++)
            least[i] = IMF_FLOAT_MAX;
        for (; y < src.height && y >> grid.shift == row; y++) {
            const float *above = across[(y + 2) % 3], *level = across[y % 3];
            float *below = across[(y + 1) % 3];
            smooth_across(below, src, left, count, y + 1, z);
            for (int i = 0; i < count; i++)
                least[i] =
                    imf_minf(least[i], grid.use.sign * smooth_three(above[i], level[i], below[i]));
        }
        keep_least_of_cells(&IMF_AT(cells, part.x - grid.x, row - grid.y, z), least, part.width,
                            grid.shift);
    }
}

IMF_TUNED_KERNEL(BALL_SHRINK)
{
    for (int y = tile.y0; y < tile.y1; y++)
        for (int x = tile.x0; x < tile.x1; x++)
            IMF_AT(cells, x, y, tile.z) = IMF_FLOAT_MAX;

    const int top = imf_max(grid.y + tile.y0, 0), bottom = imf_min(grid.y + tile.y1, grid.height);
    const int right = imf_min(grid.x + tile.x1, grid.width), run = BALL_RUN >> grid.shift;
    for (int x = imf_max(grid.x + tile.x0, 0); x < right && top < bottom; x += run)
        shrink_run(src, cells, grid, (imf_rect){x, top, imf_min(run, right - x), bottom - top},
                   tile.z);
}

/* Lowers ROLL_COLUMNS balls onto a row. The ball is as high to the left as to the right, so only
 * the lower cell of each pair counts. */
IMF_FN void touch_row(float *restrict lowest, const float *centre, const float *heights, int reach)
{
    for (ptrdiff_t distance = 0; distance <= reach; distance++) {
        const float height = heights[distance];
#pragma GCC unroll 8
        for (int i = 0; i < ROLL_COLUMNS; i++)
            lowest[i] =
                imf_minf(imf_minf(centre[i - distance], centre[i + distance]) - height, lowest[i]);
    }
}

/* The scratch holds a row of `from` for each distance: the lower of the rows above and below. */
IMF_FN void roll_run(imf_src_f32 from, float *out, int x, int y, int count, imf_tile tile,
                     const float *heights, int reach)
{
    const int length = count + 2 * reach;
    float *restrict folded = tile.scratch;
    for (int distance = 0; distance <= reach; distance++) {
        const float *above = &IMF_AT(from, x, y + reach - distance, tile.z);
        const float *below = &IMF_AT(from, x, y + reach + distance, tile.z);
        for (int i = 0; i < length; i++)
            folded[distance * length + i] = imf_minf(above[i], below[i]);
    }
    for (int first = 0; first < count; first += ROLL_COLUMNS) {
        float lowest[ROLL_COLUMNS];
        for (int i = 0; i < ROLL_COLUMNS; i++)
            lowest[i] = IMF_FLOAT_MAX;
        for (int distance = 0; distance <= reach; distance++)
            touch_row(lowest, folded + distance * length + reach + first,
                      heights + distance * (2 * reach + 1) + reach, reach);
        for (int i = 0; i < ROLL_COLUMNS; i++)
            out[first + i] = 0 - lowest[i];
    }
}

IMF_TUNED_KERNEL(BALL_ROLL)
{
    for (int x = tile.x0; x < tile.x1; x += ROLL_RUN)
        for (int y = tile.y0; y < tile.y1; y++)
            roll_run(from, &IMF_AT(to, x, y, tile.z), x, y, imf_min(ROLL_RUN, tile.x1 - x), tile,
                     heights, reach);
}

IMF_FN void subtract_enlarged(imf_src src, imf_dst dst, imf_src_f32 cells, cell_grid grid,
                              imf_tile tile, int left, int count)
{
    cell_blend along[BALL_RUN];
    for (int i = 0; i < count; i++)
        along[i] = blend_at(left + i, grid.shift, grid.width);

    float rows[2][BALL_RUN];
    int next = blend_at(tile.y0, grid.shift, grid.height).first;
    for (int y = tile.y0; y < tile.y1; y++) {
        const cell_blend down = blend_at(y, grid.shift, grid.height);
        for (; next <= down.first + 1; next++)
            for (int i = 0; i < count; i++)
                rows[next & 1][i] = enlarged_row(cells, grid, along[i], next, tile.z);
        const float *upper = rows[down.first & 1], *lower = rows[~down.first & 1];
        IMF_INDEPENDENT
        for (int i = 0; i < count; i++)
            put_result(dst, left + i, y, tile.z, imf_get(src, left + i, y, tile.z),
                       blended(upper[i], lower[i], down.weight), grid.use);
    }
}

IMF_TUNED_KERNEL(BALL_SUBTRACT)
{
    if (grid.shift > 0) {
        for (int x = tile.x0; x < tile.x1; x += BALL_RUN)
            subtract_enlarged(src, dst, cells, grid, tile, x, imf_min(BALL_RUN, tile.x1 - x));
        return;
    }
    for (int y = tile.y0; y < tile.y1; y++) {
        const float *surface = IMF_ROW(cells, y - grid.y, tile.z);
        IMF_INDEPENDENT
        for (int x = tile.x0; x < tile.x1; x++)
            put_result(dst, x, y, tile.z, imf_get(src, x, y, tile.z), surface[x - grid.x],
                       grid.use);
    }
}
