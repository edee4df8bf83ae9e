/* A thread makes a run of pixels in three steps: it finds where they read, gathers the samples, and
 * interpolates. On the CPU the first and last steps then vectorise. On a GPU a run is one pixel. */
#include "affine.h"

#include "common/samples.h"
#include "common/warp.h"
#include "sample.h"

enum { RUN = IMF_GPU ? 1 : 128 };

#define FOR_RUN(i) for (int i = 0; i < RUN; i++) /* NOLINT(bugprone-macro-parentheses) */

/* Where the pixels of a run read the source. Any of them may be outside it. */
typedef struct positions {
    double x[RUN], y[RUN];
} positions;

/* A square of source pixels for each pixel of a run. */
typedef struct squares {
    int left[RUN], top[RUN];
    uint32_t samples[4][4][RUN]; /* raw, by row and column */
} squares;

/* An image of one row or column repeats it. Otherwise the squares must lie inside. */
IMF_FN void gather(squares *s, int side, imf_src src, int z)
{
    const int x_step = src.width > 1, y_step = src.height > 1;
    FOR_RUN (i) {
        IMF_UNROLL
        for (int n = 0; n < side * side; n++)
            s->samples[n / side][n % side][i] =
                imf_get_raw(src, s->left[i] + n % side * x_step, s->top[i] + n / side * y_step, z);
    }
}

#define SAMPLE_AT(row, column) sample_double(src.type, s.samples[row][column][i])

IMF_FN void read_nearest(double *values, const positions *at, imf_src src, int z)
{
    squares s;
    FOR_RUN (i) {
        s.left[i] = imf_clamp((int)(at->x[i] + 0.5), 0, src.width - 1);
        s.top[i] = imf_clamp((int)(at->y[i] + 0.5), 0, src.height - 1);
    }
    gather(&s, 1, src, z);
    FOR_RUN (i)
        values[i] = SAMPLE_AT(0, 0);
}

/* Brings a position between two pixels, as ImageJ does. Returns the first of them, and gives the
 * fraction of the way to the second. A line of one pixel has only position 0. */
IMF_FN int pixel_before(double position, int length, double *fraction)
{
    const double lowered = position < length - 1 ? position : length - 1.001;
    const int pixel = imf_max((int)lowered, 0);
    *fraction = lowered - pixel > 0 ? lowered - pixel : 0;
    return pixel;
}

IMF_FN void read_bilinear(double *values, const positions *at, imf_src src, int z)
{
    squares s;
    double across[RUN], down[RUN];
    FOR_RUN (i) {
        s.left[i] = pixel_before(at->x[i], src.width, &across[i]);
        s.top[i] = pixel_before(at->y[i], src.height, &down[i]);
    }
    gather(&s, 2, src, z);
    FOR_RUN (i)
        values[i] = lerp(src.type, lerp(src.type, SAMPLE_AT(0, 0), SAMPLE_AT(0, 1), across[i]),
                         lerp(src.type, SAMPLE_AT(1, 0), SAMPLE_AT(1, 1), across[i]), down[i]);
}

IMF_FN bool has_cubic(double x, double y, imf_src src)
{
    return (x >= 1) & (x < src.width - 2) & (y >= 1) & (y < src.height - 2);
}

/* Near the border, and outside it, this is bilinear. */
IMF_FN void read_bicubic(double *values, const positions *at, imf_src src, int z)
{
    int cubic_count = 0;
    FOR_RUN (i)
        cubic_count += has_cubic(at->x[i], at->y[i], src);
    if (cubic_count < RUN)
        read_bilinear(values, at, src, z);
    if (cubic_count == 0)
        return;

    squares s;
    FOR_RUN (i) {
        s.left[i] = imf_clamp((int)at->x[i] - 1, 0, src.width - 4);
        s.top[i] = imf_clamp((int)at->y[i] - 1, 0, src.height - 4);
    }
    gather(&s, 4, src, z);
    FOR_RUN (i) {
        double weights[4], sum = 0;
        IMF_UNROLL
        for (int column = 0; column < 4; column++)
            weights[column] = catmull_rom(at->x[i] - (s.left[i] + column));
        IMF_UNROLL
        for (int row = 0; row < 4; row++)
            sum += cubic(weights, SAMPLE_AT(row, 0), SAMPLE_AT(row, 1), SAMPLE_AT(row, 2),
                         SAMPLE_AT(row, 3)) *
                   catmull_rom(at->y[i] - (s.top[i] + row));
        if (has_cubic(at->x[i], at->y[i], src))
            values[i] = sum;
    }
}

IMF_FN bool is_inside(affine_map map, double x, double y)
{
    return (x >= map.start) & (x < map.end_x) & (y >= map.start) & (y < map.end_y);
}

/* Makes `length` pixels from (x, y) on. */
IMF_FN void map_run(imf_src src, imf_dst dst, affine_map map, int interpolation, int x, int y,
                    int z, int length)
{
    positions at;
    FOR_RUN (i) {
        at.x[i] = (x + i) * map.cos + ((map.first_x - y * map.sin) + map.last_x);
        at.y[i] = (x + i) * map.sin + ((map.first_y + y * map.cos) + map.last_y);
    }
    double values[RUN];
    if (interpolation == INTERPOLATE_NONE)
        read_nearest(values, &at, src, z);
    else if (interpolation == INTERPOLATE_BILINEAR)
        read_bilinear(values, &at, src, z);
    else
        read_bicubic(values, &at, src, z);
    for (int i = 0; i < length; i++)
        put_sampled(dst, x + i, y, z,
                    is_inside(map, at.x[i], at.y[i]) ? values[i] : map.background);
}

/* Runs are taken down the tile, since the next row reads much the same pixels. */
#define MAPPING_KERNEL(name, interpolation)                                                        \
    IMF_TUNED_KERNEL(name, IMF_BLOCK(256, 1), IMF_TILE(64, 64), (imf_src, src), (imf_dst, dst),    \
                     (affine_map, map))                                                            \
    {                                                                                              \
        for (int x = tile.x0 + LANE * RUN; x < tile.x1; x += WARP_SIZE * RUN)                      \
            for (int y = tile.y0 + WARP_INDEX; y < tile.y1; y += BLOCK_WARPS)                      \
                map_run(src, dst, map, interpolation, x, y, tile.z,                                \
                        IMF_GPU ? 1 : imf_min(RUN, tile.x1 - x));                                  \
    }

MAPPING_KERNEL(map_nearest, INTERPOLATE_NONE)
MAPPING_KERNEL(map_bilinear, INTERPOLATE_BILINEAR)
MAPPING_KERNEL(map_bicubic, INTERPOLATE_BICUBIC)
