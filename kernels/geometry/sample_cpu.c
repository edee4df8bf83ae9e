/* The CPU walks down strips of columns, and keeps the source rows that it has interpolated along x
 * for the target rows that follow. */
#include "sample.h"

#include "gather_cpu.h"

IMF_FN void begin_strip(sample_strip *s, const sample_point *columns, int width, bool is_cubic)
{
    for (int i = 0; i < width; i++) {
        s->first_pixels[i] = columns[i].pixel - is_cubic;
        for (int tap = 0; tap < (is_cubic ? 4 : 1); tap++)
            s->weights[tap][i] = is_cubic ? columns[i].cubic[tap] : columns[i].fraction;
    }
}

IMF_FN void interpolate_row(sample_strip *s, int width, imf_src src, int y, int z, bool is_cubic)
{
    const imf_type type = src.type;
    const char *row = IMF_ROW(src, y, z);
    for (int x = 0; x < width; x += GATHER_LENGTH) {
        const int length = imf_min(GATHER_LENGTH, width - x);
        gathered g;
#pragma GCC unroll 8
        for (int i = 0; i < length; i++)
            gather(&g, i, row + (int64_t)s->first_pixels[x + i] * imf_type_size(type), type,
                   is_cubic ? 4 : 2);
        IMF_INDEPENDENT
        for (int i = 0; i < length; i++) {
            const double weights[] = {s->weights[0][x + i], s->weights[1][x + i],
                                      s->weights[2][x + i], s->weights[3][x + i]};
            const double a = gathered_sample(&g, i, type, 0), b = gathered_sample(&g, i, type, 1);
            s->rows[y % 4][x + i] = is_cubic ? cubic(weights, a, b, gathered_sample(&g, i, type, 2),
                                                     gathered_sample(&g, i, type, 3))
                                             : lerp(type, a, b, weights[0]);
        }
    }
}

/* All of `area` is bicubic, or all of it bilinear. */
IMF_FN void interpolate_area(imf_tile tile, imf_src src, imf_dst dst, imf_rect area,
                             const sample_point *columns, const sample_point *rows, bool is_cubic)
{
    sample_strip *s = tile.scratch;
    begin_strip(s, columns + area.x, area.width, is_cubic);
    int next = 0; /* the first source row that is not yet interpolated */
    for (int y = area.y; y < area.y + area.height; y++) {
        const sample_point row = rows[y];
        const int top = row.pixel - is_cubic;
        for (next = imf_max(next, top); next < top + (is_cubic ? 4 : 2); next++)
            interpolate_row(s, area.width, src, next, tile.z, is_cubic);

        const double *a = s->rows[top % 4], *b = s->rows[(top + 1) % 4];
        const double *c = s->rows[(top + 2) % 4], *d = s->rows[(top + 3) % 4];
        IMF_INDEPENDENT
        for (int i = 0; i < area.width; i++)
            put_sampled(dst, area.x + i, y, tile.z,
                        is_cubic ? cubic(row.cubic, a[i], b[i], c[i], d[i])
                                 : lerp(src.type, a[i], b[i], row.fraction));
    }
}

/* A target row that reads the same source row as the one above is a copy of that. */
IMF_FN void copy_nearest(imf_tile tile, imf_src src, imf_dst dst, int x, int width,
                         const sample_point *columns, const sample_point *rows)
{
    sample_strip *s = tile.scratch;
    begin_strip(s, columns + x, width, false);
    const size_t size = (size_t)imf_type_size(src.type);
    for (int y = tile.y0; y < tile.y1; y++) {
        char *to = (char *)IMF_ROW(dst, y, tile.z) + size * x;
        if (y > tile.y0 && rows[y].pixel == rows[y - 1].pixel) {
            memcpy(to, to - dst.pitch, size * width);
            continue;
        }
        const char *from = IMF_ROW(src, rows[y].pixel, tile.z);
#pragma GCC unroll 8
        for (int i = 0; i < width; i++)
            memcpy(to + size * i, from + size * s->first_pixels[i], size);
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
        for (int x = tile.x0, width; x < tile.x1; x += width) {
            width = imf_min(SAMPLE_STRIP, tile.x1 - x);
            copy_nearest(tile, src, dst, x, width, across, down);
        }
        return;
    }
    imf_rect area;
    for (area.y = tile.y0; area.y < tile.y1; area.y += area.height) {
        area.height = count_alike(down, area.y, tile.y1);
        for (area.x = tile.x0; area.x < tile.x1; area.x += area.width) {
            area.width = count_alike(across, area.x, imf_min(area.x + SAMPLE_STRIP, tile.x1));
            if (across[area.x].has_cubic && down[area.y].has_cubic)
                interpolate_area(tile, src, dst, area, across, down, true);
            else
                interpolate_area(tile, src, dst, area, across, down, false);
        }
    }
}
