/* Walks down strips, and keeps the source rows it has interpolated along x for the target rows
 * that follow. */
#include "sample.h"

/* Source row y is in slot y % 4. */
typedef struct row_cache {
    int held[4];
    _Alignas(64) double values[4][SAMPLE_STRIP];
} row_cache;

IMF_FN const double *interpolated_row(row_cache *cache, imf_src src, const sample_point *columns,
                                      int count, int y, int z, bool is_cubic)
{
    double *values = cache->values[y % 4];
    if (cache->held[y % 4] != y) {
        cache->held[y % 4] = y;
        for (int i = 0; i < count; i++)
            values[i] = is_cubic ? cubic_in_row(src, &columns[i], y, z)
                                 : lerp_in_row(src, &columns[i], y, z);
    }
    return values;
}

/* All of `area` is bicubic, or all of it bilinear. */
IMF_FN void interpolate_area(imf_src src, imf_dst dst, imf_rect area, int z,
                             const sample_point *columns, const sample_point *rows, bool is_cubic)
{
    row_cache cache;
    memset(cache.held, -1, sizeof cache.held);
    for (int y = area.y; y < area.y + area.height; y++) {
        const sample_point row = rows[y];
        const double *in[4];
        for (int i = 0; i < (is_cubic ? 4 : 2); i++)
            in[i] = interpolated_row(&cache, src, columns + area.x, area.width,
                                     row.pixel - is_cubic + i, z, is_cubic);
        IMF_INDEPENDENT
        for (int i = 0; i < area.width; i++)
            put_sampled(dst, area.x + i, y, z,
                        is_cubic ? cubic(row.cubic, in[0][i], in[1][i], in[2][i], in[3][i])
                                 : lerp(src.type, in[0][i], in[1][i], row.fraction));
    }
}

/* How many points from `first` on are alike in has_cubic, short of `end`. */
IMF_FN int count_alike(const sample_point *points, int first, int end)
{
    int next = first + 1;
    while (next < end && points[next].has_cubic == points[first].has_cubic)
        next++;
    return next - first;
}

IMF_TUNED_KERNEL(SAMPLE)
{
    const sample_point *across = columns, *down = rows;
    if (interpolation == INTERPOLATE_NONE) {
        for (int y = tile.y0; y < tile.y1; y++) {
            const int from = down[y].pixel;
            for (int x = tile.x0; x < tile.x1; x++)
                imf_put_raw(dst, x, y, tile.z, imf_get_raw(src, across[x].pixel, from, tile.z));
        }
        return;
    }
    imf_rect area;
    for (area.y = tile.y0; area.y < tile.y1; area.y += area.height) {
        area.height = count_alike(down, area.y, tile.y1);
        for (area.x = tile.x0; area.x < tile.x1; area.x += area.width) {
            area.width = count_alike(across, area.x, imf_min(area.x + SAMPLE_STRIP, tile.x1));
            if (across[area.x].has_cubic && down[area.y].has_cubic)
                interpolate_area(src, dst, area, tile.z, across, down, true);
            else
                interpolate_area(src, dst, area, tile.z, across, down, false);
        }
    }
}
