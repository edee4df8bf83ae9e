/* A thread shrinks one cell, rolls the ball to a few places down a column of cells, or subtracts
 * from a few pixels down a column. Going down lets neighbouring outputs share their loads. */
#include "ball.h"

/* Smooths along x and then along y, as the rows come in. */
template <int SIDE> IMF_FN float least_in_cell(imf_src src, int left, int top, int z, float sign)
{
    int columns[SIDE + 2];
    IMF_UNROLL
    for (int i = 0; i < SIDE + 2; i++)
        columns[i] = imf_clamp(left + i - 1, 0, src.width - 1);

    float least = IMF_FLOAT_MAX, across[SIDE + 2][SIDE];
    IMF_UNROLL
    for (int j = 0; j < SIDE + 2; j++) {
        const int y = imf_clamp(top + j - 1, 0, src.height - 1);
        float row[SIDE + 2];
        IMF_UNROLL
        for (int i = 0; i < SIDE + 2; i++)
            row[i] = imf_get(src, columns[i], y, z);
        IMF_UNROLL
        for (int i = 0; i < SIDE; i++) {
            across[j][i] = smooth_three(row[i], row[i + 1], row[i + 2]);
            if (j >= 2 && left + i < src.width && top + j - 2 < src.height)
                least = fminf(
                    least, sign * smooth_three(across[j - 2][i], across[j - 1][i], across[j][i]));
        }
    }
    return least + 0.0f; /* never -0 */
}

IMF_TUNED_KERNEL(BALL_SHRINK)
{
    const int x = tile.x0 + threadIdx.x, y = tile.y0 + threadIdx.y, z = tile.z;
    if (x >= tile.x1 || y >= tile.y1)
        return;
    const int column = grid.x + x, row = grid.y + y;
    float least = IMF_FLOAT_MAX;
    if (column >= 0 && column < grid.width && row >= 0 && row < grid.height) {
        const int left = column << grid.shift, top = row << grid.shift;
        least = grid.shift == 0   ? least_in_cell<1>(src, left, top, z, grid.use.sign)
                : grid.shift == 1 ? least_in_cell<2>(src, left, top, z, grid.use.sign)
                : grid.shift == 2 ? least_in_cell<4>(src, left, top, z, grid.use.sign)
                                  : least_in_cell<8>(src, left, top, z, grid.use.sign);
    }
    IMF_AT(cells, x, y, z) = least;
}

/* Lowers ROLL_ROWS balls, one below the other, onto two columns that are as far to either side. The
 * ball is as high over both, so only the lower cell of each pair counts. */
IMF_FN void touch_columns(float *lowest, const float *left, const float *right, int down,
                          const float *heights, int span)
{
    float ring[ROLL_ROWS];
    IMF_UNROLL
    for (int i = 0; i < ROLL_ROWS - 1; i++, left += down, right += down)
        ring[i] = fminf(*left, *right);

    for (int first = 0;; first += ROLL_ROWS) {
        IMF_UNROLL
        for (int i = 0; i < ROLL_ROWS; i++, left += down, right += down) {
            ring[(i + ROLL_ROWS - 1) % ROLL_ROWS] = fminf(*left, *right);
            const float height = __ldg(heights++);
            IMF_UNROLL
            for (int ball = 0; ball < ROLL_ROWS; ball++)
                lowest[ball] = fminf(lowest[ball], ring[(i + ball) % ROLL_ROWS] - height);
            if (i % 2 == 0 && first + i + 1 >= span) /* which is odd */
                return;
        }
    }
}

/* `top` is the cell under the top of the first ball. Cells are `across` and `down` floats apart. */
IMF_FN void roll_down(imf_dst_f32 to, int x, int y, int z, const float *top, int across, int down,
                      const float *heights, int reach)
{
    float lowest[ROLL_ROWS];
    IMF_UNROLL
    for (int i = 0; i < ROLL_ROWS; i++)
        lowest[i] = IMF_FLOAT_MAX;

    const int span = 2 * reach + 1;
    for (int distance = 0; distance <= reach; distance++)
        touch_columns(lowest, top - distance * across, top + distance * across, down,
                      heights + distance * span, span);
    IMF_UNROLL
    for (int i = 0; i < ROLL_ROWS; i++)
        IMF_AT(to, x, y + i, z) = 0 - lowest[i];
}

/* The copy of a patch is by columns, so that a step down needs no new address. */
IMF_TUNED_KERNEL(BALL_ROLL)
{
    const int x = tile.x0 + threadIdx.x, y = tile.y0 + threadIdx.y * ROLL_ROWS, z = tile.z;
    if (reach > MOST_COPIED_REACH) {
        if (y < tile.y1)
            roll_down(to, x, y, z, &IMF_AT(from, x + reach, y, z), 1, from.pitch / sizeof(float),
                      heights, reach);
        return;
    }
    float *patch = (float *)tile.scratch;
    const int pitch = patch_pitch(reach);
    for (int column = threadIdx.x; column < ROLL_COLUMNS + 2 * reach; column += ROLL_COLUMNS) {
#pragma unroll 4
        for (int row = threadIdx.y; row < tile.y1 - tile.y0 + 2 * reach; row += ROLL_WARPS)
            patch[column * pitch + row] = __ldg(&IMF_AT(from, tile.x0 + column, tile.y0 + row, z));
    }
    __syncthreads();
    if (y < tile.y1)
        roll_down(to, x, y, z, &patch[(threadIdx.x + reach) * pitch + y - tile.y0], pitch, 1,
                  heights, reach);
}

IMF_TUNED_KERNEL(BALL_SUBTRACT)
{
    const int x = tile.x0 + threadIdx.x, top = tile.y0 + threadIdx.y * SUBTRACT_ROWS, z = tile.z;
    if (x >= tile.x1 || top >= tile.y1)
        return;
    float pixels[SUBTRACT_ROWS];
    IMF_UNROLL
    for (int i = 0; i < SUBTRACT_ROWS; i++)
        pixels[i] = imf_get(src, x, min(top + i, tile.y1 - 1), z);

    const cell_blend along = blend_at(x, grid.shift, grid.width);
    int held = -2; /* the row of cells in `upper`; none yet */
    float upper = 0, lower = 0;
    IMF_UNROLL
    for (int i = 0; i < SUBTRACT_ROWS; i++) {
        const int y = top + i;
        if (y >= tile.y1)
            return;
        float surface;
        if (grid.shift == 0) {
            surface = __ldg(&IMF_AT(cells, x - grid.x, y - grid.y, z));
        } else {
            const cell_blend down = blend_at(y, grid.shift, grid.height);
            if (down.first != held) {
                held = down.first;
                upper = i == 0 ? enlarged_row(cells, grid, along, held, z) : lower;
                lower = enlarged_row(cells, grid, along, held + 1, z);
            }
            surface = blended(upper, lower, down.weight);
        }
        put_result(dst, x, y, z, pixels[i], surface, grid.use);
    }
}
