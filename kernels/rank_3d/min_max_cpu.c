/* A row of dst holds the results so far, and meets each offset of the window in turn. */
#include "min_max.h"

/* So many columns stay in the first-level cache. */
enum { STRIP = 2048 };

IMF_FN void meet_offset(imf_src src, imf_dst dst, int first, int end, int dx, const void *from,
                        void *to, bool is_min)
{
    src.data = from;
    dst.data = to;
    const imf_src so_far = {.data = to, .type = src.type};
    IMF_INDEPENDENT
    for (int x = imf_max(first, -dx); x < imf_min(end, src.width - dx); x++) {
        const uint32_t a = imf_get_raw(so_far, x, 0, 0), b = imf_get_raw(src, x + dx, 0, 0);
        const float value_a = imf_float_from_bits(a), value_b = imf_float_from_bits(b);
        if (src.type == IMF_F32)
            ((float *)to)[x] = is_min ? imf_minf(value_a, value_b) : imf_maxf(value_a, value_b);
        else
            imf_put_raw(dst, x, 0, 0, is_min ? imf_min((int)a, (int)b) : imf_max((int)a, (int)b));
    }
}

IMF_FN void filter_strip(imf_src src, imf_dst dst, const ball_row *rows, ball window, int first,
                         int end, int y, int dst_z, bool is_min)
{
    const int z = dst_z + window.src_z;
    const ball_row top = first_row_inside(src, rows, y, z);
    const int clipped = imf_clamp(top.half, first, end);
    for (int x = first; x < clipped; x++)
        imf_put_raw(dst, x, y, dst_z, imf_get_raw(src, 0, y + top.dy, z + top.dz));
    IMF_INDEPENDENT
    for (int x = clipped; x < end; x++)
        imf_put_raw(dst, x, y, dst_z, imf_get_raw(src, x - top.half, y + top.dy, z + top.dz));

    for (const ball_row *row = rows; row < rows + window.row_count; row++)
        for (int dx = -row->half; dx <= row->half && is_row_inside(src, *row, y, z); dx++)
            meet_offset(src, dst, first, end, dx, IMF_ROW(src, y + row->dy, z + row->dz),
                        IMF_ROW(dst, y, dst_z), is_min);
}

IMF_TUNED_KERNEL(MIN_MAX_3D)
{
    const int span = span_columns(window, src.type);
    const int right = (int)fmin((double)tile.x1 * span, src.width);
    const int bottom = (int)fmin(2.0 * tile.y1, dst.height);
    for (int y = 2 * tile.y0; y < bottom; y++) {
        for (int first = tile.x0 * span, end; first < right; first = end) {
            end = first + imf_min(STRIP, right - first);
            if (is_min)
                filter_strip(src, dst, rows, window, first, end, y, tile.z, true);
            else
                filter_strip(src, dst, rows, window, first, end, y, tile.z, false);
        }
    }
}
