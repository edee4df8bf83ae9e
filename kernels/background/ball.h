/* The rolling ball's three stages: shrink the image, roll the ball under it, and subtract the
 * enlarged result. A "cell" is a sample of the shrunk image. */
#ifndef KERNELS_BACKGROUND_BALL_H
#define KERNELS_BACKGROUND_BALL_H

#include "surface.h"

typedef struct cell_grid {
    int32_t shift;         /* a cell is 1 << shift pixels each way */
    int32_t width, height; /* of the whole image, in cells */
    int32_t x, y;          /* the cell that a kernel's planes of cells begin with */
    surface_use use;
} cell_grid;

/* Over `cells`: the least smoothed pixel of each. Those outside the image or with nothing but NaN
 * get the greatest float, which never stops the ball. None is -0, so minima are the same bits in
 * any order. */
#define BALL_SHRINK                                                                                \
    ball_shrink, IMF_BLOCK(32, 8), IMF_TILE(32, 8), (imf_src, src), (imf_dst_f32, cells),          \
        (cell_grid, grid)

/* Over `to`, whose sides are multiples of these: minus the height at which the ball touches
 * `from`, which is larger by `reach` all round. Done twice, this leaves the surface that the ball
 * sweeps. `heights` has a row for each distance from 0 to `reach`, right across the ball. */
enum { ROLL_COLUMNS = 32, ROLL_ROWS = 8, ROLL_WARPS = 4 };
#define BALL_ROLL                                                                                  \
    ball_roll, IMF_BLOCK(ROLL_COLUMNS, ROLL_WARPS), IMF_TILE(ROLL_COLUMNS, ROLL_WARPS *ROLL_ROWS), \
        (imf_src_f32, from), (imf_dst_f32, to), (const float *, heights), (int, reach)

/* Up to this reach, a GPU block copies the patch of cells under its balls to shared memory. */
enum { MOST_COPIED_REACH = 38 };

IMF_FN int patch_pitch(int reach)
{
    return ROLL_WARPS * ROLL_ROWS + 2 * reach + 1; /* odd, so a warp reads from every bank */
}

IMF_FN int roll_shared_bytes(int reach)
{
    const int cells = (ROLL_COLUMNS + 2 * reach) * patch_pitch(reach);
    return reach > MOST_COPIED_REACH ? 0 : (int)sizeof(float) * cells;
}

/* Over pixels. A GPU thread does this many of a column. */
enum { SUBTRACT_ROWS = 8 };
#define BALL_SUBTRACT                                                                              \
    ball_subtract, IMF_BLOCK(64, 4), IMF_TILE(64, 4 * SUBTRACT_ROWS), (imf_src, src),              \
        (imf_dst, dst), (imf_src_f32, cells), (cell_grid, grid)

/* The CPU works along rows in runs of this many pixels, and rolls over runs of this many cells. */
enum { BALL_RUN = 1024, ROLL_RUN = 256 };

IMF_FN int64_t roll_scratch_bytes(int reach)
{
    return (int64_t)sizeof(float) * (reach + 1) * (ROLL_RUN + 2 * reach);
}

/* A pixel lies between cells `first` and `first` + 1, or beyond the outermost pair. */
typedef struct cell_blend {
    int first;
    float weight;
} cell_blend;

IMF_FN cell_blend blend_at(int pixel, int shift, int cell_count)
{
    const int side = 1 << shift;
    const int first = imf_min(imf_max(pixel - side / 2, 0) >> shift, cell_count - 2);
    const float per_pixel = imf_float_from_bits((uint32_t)(127 - shift) << 23); /* 1 / side */
    const cell_blend blend = {first, 1 - (((float)pixel + 0.5f) * per_pixel - (first + 0.5f))};
    return blend;
}

IMF_FN float blended(float first, float second, float weight)
{
    return first * weight + second * (1 - weight);
}

/* Row `row` of cells, enlarged along x. ImageJ reads the row above a lone one as 0. */
IMF_FN float enlarged_row(imf_src_f32 cells, cell_grid grid, cell_blend along, int row, int z)
{
    const float *pair = IMF_ROW(cells, row - grid.y, z) + (along.first - grid.x);
    const float value = grid.width == 1 ? pair[1] : blended(pair[0], pair[1], along.weight);
    return row < 0 ? 0 : value;
}

#endif
