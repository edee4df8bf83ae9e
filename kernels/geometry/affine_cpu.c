/* The CPU makes a run of pixels in three steps: it finds where they read, gathers the samples, and
 * interpolates. The first and last steps vectorise. A run's positions lie on a line, so if both of
 * its ends are clear of the border then all of it is, and nothing needs clamping. */
#include "affine.h"

#include "gather_cpu.h"

enum { RUN = GATHER_LENGTH, BAND = 64 };

/* Up to RUN columns, with the terms of their positions that are the same in every row. */
typedef struct strip {
    int x, end;
    double times_cos[RUN], times_sin[RUN];
} strip;

/* The square of source pixels that each pixel of a run reads. */
typedef struct squares {
    const char *first;
    int32_t offsets[RUN];          /* in bytes from the first square */
    double across[RUN], down[RUN]; /* the fractions of the position */
    gathered rows[4];
} squares;

IMF_FN int square_side(int interpolation)
{
    return interpolation == INTERPOLATE_NONE ? 1 : interpolation == INTERPOLATE_BILINEAR ? 2 : 4;
}

IMF_FN int square_start(double at, int side)
{
    return side == 1 ? (int)(at + 0.5) : (int)at - (side == 4);
}

IMF_FN void locate(squares *s, int side, imf_src src, int z, position row, const double *times_cos,
                   const double *times_sin, int length)
{
    const int size = imf_type_size(src.type);
    /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): no run is empty */
    const int left = square_start(times_cos[0] + row.x, side);
    const int top = square_start(times_sin[0] + row.y, side);
    s->first = (const char *)IMF_ROW(src, top, z) + (int64_t)left * size;
    for (int i = 0; i < length; i++) {
        const double x = times_cos[i] + row.x, y = times_sin[i] + row.y;
        s->offsets[i] =
            (square_start(y, side) - top) * (int)src.pitch + (square_start(x, side) - left) * size;
        if (side > 1) {
            s->across[i] = x - (int)x;
            s->down[i] = y - (int)y;
        }
    }
}

IMF_FN void gather_squares(squares *s, int side, imf_src src, int length)
{
#pragma GCC unroll 8
    for (int i = 0; i < length; i++) {
        IMF_UNROLL
        for (int row = 0; row < side; row++)
            gather(&s->rows[row], i, s->first + row * src.pitch + s->offsets[i], src.type, side);
    }
}

IMF_FN double interpolate(const squares *s, int side, imf_type type, int i)
{
    double samples[16];
    IMF_UNROLL
    for (int n = 0; n < side * side; n++)
        samples[n] = gathered_sample(&s->rows[n / side], i, type, n % side);
    if (side == 4)
        return bicubic(samples, s->across[i], s->down[i]);
    /* NOLINTBEGIN(clang-analyzer-core.CallAndMessage): the side is 2 here */
    return lerp(type, lerp(type, samples[0], samples[1], s->across[i]),
                lerp(type, samples[2], samples[3], s->across[i]), s->down[i]);
    /* NOLINTEND(clang-analyzer-core.CallAndMessage) */
}

IMF_FN bool is_clear_of_border(imf_src src, position at, int side)
{
    if (side == 4)
        return has_cubic(src, at);
    return at.x >= 0 && at.x < src.width - 1 && at.y >= 0 && at.y < src.height - 1;
}

IMF_FN bool is_all_outside(affine_map map, position a, position b)
{
    return (a.x < map.start && b.x < map.start) || (a.x >= map.end_x && b.x >= map.end_x) ||
           (a.y < map.start && b.y < map.start) || (a.y >= map.end_y && b.y >= map.end_y);
}

IMF_FN void map_run(imf_src src, imf_dst dst, affine_map map, int interpolation,
                    const strip *columns, int y, int z)
{
    const int side = square_side(interpolation);
    int x = columns->x, end = columns->end;
    if (is_all_outside(map, source_position(map, x, y), source_position(map, end - 1, y))) {
        for (; x < end; x++)
            put_sampled(dst, x, y, z, map.background);
    }
    while (x < end && !is_clear_of_border(src, source_position(map, x, y), side))
        map_pixel(src, dst, map, interpolation, x++, y, z);
    if (x == end)
        return;
    while (!is_clear_of_border(src, source_position(map, end - 1, y), side))
        map_pixel(src, dst, map, interpolation, --end, y, z);

    squares s;
    locate(&s, side, src, z, row_position(map, y), columns->times_cos + (x - columns->x),
           columns->times_sin + (x - columns->x), end - x);
    gather_squares(&s, side, src, end - x);
    IMF_INDEPENDENT
    for (int i = 0; i < end - x; i++) {
        if (side > 1)
            put_sampled(dst, x + i, y, z, interpolate(&s, side, src.type, i));
        else if (src.type == IMF_F32)
            imf_put(dst, x + i, y, z, imf_float_from_bits(s.rows[0].words[0][i]));
        else
            imf_put_raw(dst, x + i, y, z, s.rows[0].words[0][i]);
    }
}

/* Runs are taken down a band, since the next row reads much the same samples. */
IMF_FN void map_tile(imf_tile tile, imf_src src, imf_dst dst, affine_map map, int interpolation)
{
    /* A run crosses no more rows than it has pixels, and its offsets must fit in 32 bits. */
    const int length = imf_clamp((int)(INT32_MAX / src.pitch) - 2, 1, RUN);
    strip columns;
    for (int top = tile.y0, bottom; top < tile.y1; top = bottom) {
        bottom = top + imf_min(BAND, tile.y1 - top);
        for (columns.x = tile.x0; columns.x < tile.x1; columns.x = columns.end) {
            columns.end = columns.x + imf_min(length, tile.x1 - columns.x);
            for (int x = columns.x; x < columns.end; x++) {
                columns.times_cos[x - columns.x] = x * map.cos;
                columns.times_sin[x - columns.x] = x * map.sin;
            }
            for (int y = top; y < bottom; y++)
                map_run(src, dst, map, interpolation, &columns, y, tile.z);
        }
    }
}

IMF_TUNED_KERNEL(MAPPING(map_nearest))
{
    map_tile(tile, src, dst, map, INTERPOLATE_NONE);
}

IMF_TUNED_KERNEL(MAPPING(map_bilinear))
{
    map_tile(tile, src, dst, map, INTERPOLATE_BILINEAR);
}

IMF_TUNED_KERNEL(MAPPING(map_bicubic))
{
    map_tile(tile, src, dst, map, INTERPOLATE_BICUBIC);
}
