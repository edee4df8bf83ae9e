/* Where each pixel of a rotated or shifted image reads the source. */
#ifndef KERNELS_GEOMETRY_AFFINE_H
#define KERNELS_GEOMETRY_AFFINE_H

#include "sample.h"

/* The constant terms are kept apart because ImageJ's sums, and so its pixels, depend on their
 * order. Pixel (x, y) reads
 *     X = x cos + ((first_x - y sin) + last_x)
 *     Y = x sin + ((first_y + y cos) + last_y) */
typedef struct affine_map {
    double cos, sin;
    double first_x, first_y, last_x, last_y;
    double start, end_x, end_y; /* a position outside these gives the background */
    double background;
} affine_map;

enum { MAPPING_THREADS = 256, MAPPING_SIDE = 64 };

/* A map does not scale, and every position between the source's pixels is inside its ends. */
#define MAPPING(name)                                                                              \
    name, IMF_BLOCK(MAPPING_THREADS, 1), IMF_TILE(MAPPING_SIDE, MAPPING_SIDE), (imf_src, src),     \
        (imf_dst, dst), (affine_map, map)

typedef struct position {
    double x, y;
} position;

/* Returns the position that the first pixel of row y reads. */
IMF_FN position row_position(affine_map map, int y)
{
    const position at = {(map.first_x - y * map.sin) + map.last_x,
                         (map.first_y + y * map.cos) + map.last_y};
    return at;
}

IMF_FN position source_position(affine_map map, int x, int y)
{
    const position row = row_position(map, y), at = {x * map.cos + row.x, x * map.sin + row.y};
    return at;
}

IMF_FN bool is_inside(affine_map map, position at)
{
    return (at.x >= map.start) & (at.x < map.end_x) & (at.y >= map.start) & (at.y < map.end_y);
}

IMF_FN double read_nearest(imf_src src, position at, int z)
{
    return sample_at_pixel(src, imf_clamp((int)(at.x + 0.5), 0, src.width - 1),
                           imf_clamp((int)(at.y + 0.5), 0, src.height - 1), z);
}

/* Brings a position between two pixels, as ImageJ does. Returns the first of them, and gives the
 * fraction of the way to the second. A line of one pixel has only position 0. */
IMF_FN int pixel_before(double at, int length, double *fraction)
{
    const double lowered = at < length - 1 ? at : length - 1.001;
    const int pixel = imf_max((int)lowered, 0);
    *fraction = lowered - pixel > 0 ? lowered - pixel : 0;
    return pixel;
}

/* An image of one row or column repeats it. */
IMF_FN double read_bilinear(imf_src src, position at, int z)
{
    double across, down, rows[2];
    const int left = pixel_before(at.x, src.width, &across), right = left + (src.width > 1);
    const int top = pixel_before(at.y, src.height, &down);
    IMF_UNROLL
    for (int row = 0; row < 2; row++) {
        const int y = top + row * (src.height > 1);
        rows[row] = lerp(src.type, sample_at_pixel(src, left, y, z),
                         sample_at_pixel(src, right, y, z), across);
    }
    return lerp(src.type, rows[0], rows[1], down);
}

/* Near the border, and outside it, bicubic is bilinear. */
IMF_FN bool has_cubic(imf_src src, position at)
{
    return (at.x >= 1) & (at.x < src.width - 2) & (at.y >= 1) & (at.y < src.height - 2);
}

/* `samples` are the 4 x 4 around a position, row by row, and the fractions place it among the
 * middle four. */
IMF_FN double bicubic(const double samples[16], double across, double down)
{
    double columns[4], rows[4], sum = 0;
    cubic_weights(columns, across);
    cubic_weights(rows, down);
    IMF_UNROLL
    for (int row = 0; row < 4; row++) {
        const double *line = samples + 4 * row;
        sum += cubic(columns, line[0], line[1], line[2], line[3]) * rows[row];
    }
    return sum;
}

IMF_FN double read_bicubic(imf_src src, position at, int z)
{
    const int x = (int)at.x, y = (int)at.y;
    double samples[16];
    IMF_UNROLL
    for (int i = 0; i < 16; i++)
        samples[i] = sample_at_pixel(src, x - 1 + i % 4, y - 1 + i / 4, z);
    return bicubic(samples, at.x - x, at.y - y);
}

IMF_FN void map_pixel(imf_src src, imf_dst dst, affine_map map, int interpolation, int x, int y,
                      int z)
{
    const position at = source_position(map, x, y);
    double value;
    if (!is_inside(map, at))
        value = map.background;
    else if (interpolation == INTERPOLATE_NONE)
        value = read_nearest(src, at, z);
    else if (interpolation == INTERPOLATE_BICUBIC && has_cubic(src, at))
        value = read_bicubic(src, at, z);
    else
        value = read_bilinear(src, at, z);
    put_sampled(dst, x, y, z, value);
}

#endif
