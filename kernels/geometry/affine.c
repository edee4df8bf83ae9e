#include "affine.h"

#include "sample.h"

typedef struct position {
    double x, y;
} position;

IMF_FN position source_of(affine_map map, int x, int y)
{
    const position at = {x * map.cos + ((map.first_x - y * map.sin) + map.last_x),
                         x * map.sin + ((map.first_y + y * map.cos) + map.last_y)};
    return at;
}

IMF_FN bool is_inside(affine_map map, position at)
{
    return (at.x >= map.start) & (at.x < map.end_x) & (at.y >= map.start) & (at.y < map.end_y);
}

/* Brings a position between two pixels, as ImageJ does. A line of one pixel has only position 0. */
IMF_FN double between_pixels(double v, int length)
{
    const double lowered = v < length - 1 ? v : length - 1.001;
    return lowered > 0 ? lowered : 0;
}

IMF_FN double bilinear_at(imf_src src, position at, int z)
{
    const double across = between_pixels(at.x, src.width), down = between_pixels(at.y, src.height);
    const int left = (int)across, right = left + (src.width > 1);
    const int top = (int)down, bottom = top + (src.height > 1);
    const double upper = lerp(src.type, sample_at_pixel(src, left, top, z),
                              sample_at_pixel(src, right, top, z), across - left);
    const double lower = lerp(src.type, sample_at_pixel(src, left, bottom, z),
                              sample_at_pixel(src, right, bottom, z), across - left);
    return lerp(src.type, upper, lower, down - top);
}

IMF_FN double bicubic_at(imf_src src, position at, int z)
{
    const int x = (int)at.x, y = (int)at.y;
    if (x <= 0 || x >= src.width - 2 || y <= 0 || y >= src.height - 2)
        return bilinear_at(src, at, z);
    sample_point column = {x, true, 0, {0}};
    IMF_UNROLL
    for (int i = 0; i < 4; i++)
        column.cubic[i] = catmull_rom(at.x - (x - 1 + i));
    double sum = 0;
    for (int row = y - 1; row <= y + 2; row++)
        sum += cubic_in_row(src, &column, row, z) * catmull_rom(at.y - row);
    return sum;
}

IMF_POINT_KERNEL(map_nearest, (imf_src, src), (imf_dst, dst), (affine_map, map))
{
    const position at = source_of(map, x, y);
    if (is_inside(map, at))
        imf_put_raw(dst, x, y, z,
                    imf_get_raw(src, imf_min((int)(at.x + 0.5), src.width - 1),
                                imf_min((int)(at.y + 0.5), src.height - 1), z));
    else
        put_sampled(dst, x, y, z, map.background);
}

IMF_POINT_KERNEL(map_bilinear, (imf_src, src), (imf_dst, dst), (affine_map, map))
{
    const position at = source_of(map, x, y);
    const double value = bilinear_at(src, at, z);
    put_sampled(dst, x, y, z, is_inside(map, at) ? value : map.background);
}

IMF_KERNEL(map_bicubic, (imf_src, src), (imf_dst, dst), (affine_map, map))
{
    const position at = source_of(map, x, y);
    put_sampled(dst, x, y, z, is_inside(map, at) ? bicubic_at(src, at, z) : map.background);
}
