/* A thread walks down a column, and keeps the source rows it has interpolated along x for the
 * target rows that follow. */
#include "sample.h"

IMF_FN double lerp_in_row(imf_src src, const sample_point *column, int y, int z)
{
    return lerp(src.type, sample_at_pixel(src, column->pixel, y, z),
                sample_at_pixel(src, column->pixel + 1, y, z), column->fraction);
}

IMF_FN double cubic_in_row(imf_src src, const sample_point *column, int y, int z)
{
    const int x = column->pixel;
    return cubic(column->cubic, sample_at_pixel(src, x - 1, y, z), sample_at_pixel(src, x, y, z),
                 sample_at_pixel(src, x + 1, y, z), sample_at_pixel(src, x + 2, y, z));
}

/* Moves a window of COUNT interpolated rows from `top` to `wanted`, which is not above it. */
template <int COUNT>
IMF_FN void slide_window(double (&window)[COUNT], int &top, int wanted, imf_src src,
                         const sample_point &column, int z)
{
    for (top = imf_max(top, wanted - COUNT); top < wanted; top++) {
        IMF_UNROLL
        for (int i = 1; i < COUNT; i++)
            window[i - 1] = window[i];
        window[COUNT - 1] = COUNT == 4 ? cubic_in_row(src, &column, top + COUNT, z)
                                       : lerp_in_row(src, &column, top + COUNT, z);
    }
}

IMF_TUNED_KERNEL(SAMPLE)
{
    const int x = tile.x0 + threadIdx.x;
    if (x >= tile.x1)
        return;
    const sample_point column = ((const sample_point *)columns)[x];
    const sample_point *points = (const sample_point *)rows;
    if (interpolation == INTERPOLATE_NONE) {
#pragma unroll 4
        for (int y = tile.y0; y < tile.y1; y++)
            imf_put_raw(dst, x, y, tile.z,
                        imf_get_raw(src, column.pixel, __ldg(&points[y].pixel), tile.z));
        return;
    }
    double two[2] = {}, four[4] = {};
    int two_top = -2, four_top = -4;
    for (int y = tile.y0; y < tile.y1; y++) {
        const sample_point *row = &points[y];
        if (column.has_cubic && row->has_cubic) {
            slide_window(four, four_top, row->pixel - 1, src, column, tile.z);
            put_sampled(dst, x, y, tile.z, cubic(row->cubic, four[0], four[1], four[2], four[3]));
        } else {
            slide_window(two, two_top, row->pixel, src, column, tile.z);
            put_sampled(dst, x, y, tile.z, lerp(src.type, two[0], two[1], row->fraction));
        }
    }
}
