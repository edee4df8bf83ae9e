#include "profile.h"

#include "common/warp.h"

IMF_FN double between(double a, double b, double fraction)
{
    return a + fraction * (b - a);
}

IMF_FN double along_row(imf_src image, float zero, int x, int y, int z, double fraction)
{
    return between(imf_get_clamped(image, x, y, z) - zero,
                   imf_get_clamped(image, x + 1, y, z) - zero, fraction);
}

/* Over points, with a layer for each plane. Pixels lie at whole coordinates, and beyond a margin of
 * one the value is 0. */
IMF_KERNEL(sample_line, (const line_point *, points), (imf_src, image), (float, zero), (int, count),
           (double *, values))
{
    const line_point p = points[x];
    values += (int64_t)z * count;
    values[x] = 0;
    if (p.x < -1 || p.x >= image.width || p.y < -1 || p.y >= image.height)
        return;
    const int left = (int)p.x, top = (int)p.y;
    const double across = p.x > left ? p.x - left : 0, down = p.y > top ? p.y - top : 0;
    values[x] = between(along_row(image, zero, left, top, z, across),
                        along_row(image, zero, left, top + 1, z, across), down);
}

/* The columns that one thread sums side by side, so that the CPU reads whole cache lines. */
enum { BAND_COLUMNS = IMF_GPU ? 1 : 256 };

/* Over the columns of `area`, by its bands, with a layer for each plane. */
IMF_TUNED_KERNEL(sum_column_bands, IMF_BLOCK(256, 1), IMF_TILE(256, 1), (imf_src, image),
                 (float, zero), (imf_rect, area), (int, band_count), (column_sum *, bands))
{
    bands += (int64_t)tile.z * band_count * area.width;
    for (int y = tile.y0; y < tile.y1; y++) {
        const int first = y * PROFILE_BAND_ROWS,
                  rows = imf_min(PROFILE_BAND_ROWS, area.height - first);
        for (int x = tile.x0 + THREAD_INDEX, width; x < tile.x1; x += BLOCK_SIZE * width) {
            width = imf_min(BAND_COLUMNS, tile.x1 - x);
            double sums[BAND_COLUMNS] = {0};
            int counts[BAND_COLUMNS] = {0};
            for (int row = area.y + first; row < area.y + first + rows; row++) {
                for (int i = 0; i < width; i++) {
                    const float value = imf_get(image, area.x + x + i, row, tile.z) - zero;
                    sums[i] += imf_is_nan(value) ? 0 : value;
                    counts[i] += !imf_is_nan(value);
                }
            }
            for (int i = 0; i < width; i++) {
                const column_sum band = {sums[i], (double)counts[i]};
                bands[(int64_t)y * area.width + x + i] = band;
            }
        }
    }
}

/* Over columns, with a layer for each plane. */
IMF_KERNEL(average_columns, (const column_sum *, bands), (int, width), (int, band_count),
           (double *, values))
{
    column_sum total = {0, 0};
    bands += (int64_t)z * band_count * width;
    for (int64_t band = 0; band < band_count; band++) {
        total.sum += bands[band * width + x].sum;
        total.count += bands[band * width + x].count;
    }
    values[(int64_t)z * width + x] = total.sum / total.count;
}
