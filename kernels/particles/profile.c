#include "profile.h"

IMF_FN double between(double a, double b, double fraction)
{
    return a + fraction * (b - a);
}

IMF_FN double along_row(imf_src image, float zero, int x, int y, double fraction)
{
    return between(imf_get_clamped(image, x, y, 0) - zero,
                   imf_get_clamped(image, x + 1, y, 0) - zero, fraction);
}

/* Over points. Pixels lie at whole coordinates, and beyond a margin of one the value is 0. */
IMF_KERNEL(sample_line, (const line_point *, points), (imf_src, image), (float, zero),
           (double *, values))
{
    const line_point p = points[x];
    values[x] = 0;
    if (p.x < -1 || p.x >= image.width || p.y < -1 || p.y >= image.height)
        return;
    const int left = (int)p.x, top = (int)p.y;
    const double across = p.x > left ? p.x - left : 0, down = p.y > top ? p.y - top : 0;
    values[x] = between(along_row(image, zero, left, top, across),
                        along_row(image, zero, left, top + 1, across), down);
}

/* Over the columns of `area`, by its bands. */
IMF_KERNEL(sum_column_bands, (imf_src, image), (float, zero), (imf_rect, area),
           (column_sum *, bands))
{
    column_sum band = {0, 0};
    const int first = y * PROFILE_BAND_ROWS, rows = imf_min(PROFILE_BAND_ROWS, area.height - first);
    for (int row = 0; row < rows; row++) {
        const float value = imf_get(image, area.x + x, area.y + first + row, 0) - zero;
        band.sum += imf_is_nan(value) ? 0 : value;
        band.count += !imf_is_nan(value);
    }
    bands[(int64_t)y * area.width + x] = band;
}

/* Over columns. */
IMF_KERNEL(average_columns, (const column_sum *, bands), (int, width), (int, band_count),
           (double *, values))
{
    column_sum total = {0, 0};
    for (int64_t band = 0; band < band_count; band++) {
        total.sum += bands[band * width + x].sum;
        total.count += bands[band * width + x].count;
    }
    values[x] = total.sum / total.count;
}
