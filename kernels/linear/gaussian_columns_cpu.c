/* Walks down strips, keeping the rows within the radius in a ring, as floats. */
#include "gaussian_columns.h"
#include "gaussian_line_cpu.h"

enum { MAX_STRIP = 512, ROWS_AHEAD = 4 };

IMF_FN void blur_strip(bool avx2, imf_src src, imf_dst dst, imf_tile strip, gaussian_lines lines,
                       const gaussian_taps *taps, bool truncates)
{
    const int radius = taps->radius, span = 2 * radius + 1;
    const int count = strip.x1 - strip.x0, pitch = whole_blocks(count);
    float *ring = strip.scratch;
    _Alignas(64) float out[MAX_STRIP];
    const float *rows[2 * LINE_POINTERS];
    for (int i = 0; i < span; i++)
        rows[i] = rows[span + i] = ring + i * pitch;

    for (int y = strip.y0 - radius, slot = 0; y < strip.y1 + radius; y++) {
        const int src_y = lines.dst_start + y - lines.src_start;
        if (src_y >= 0 && src_y < src.height) {
            prefetch_row(IMF_ROW(src, imf_min(src_y + ROWS_AHEAD, src.height - 1), strip.z),
                         src.type, strip.x0, count);
            load_floats(avx2, ring + slot * pitch, &src, strip.x0, pitch, src_y, strip.z,
                        OUTSIDE_ZERO);
        } else {
            memset(ring + slot * pitch, 0, pitch * sizeof(float));
        }
        slot = slot + 1 < span ? slot + 1 : 0;
        if (y - radius < strip.y0)
            continue;
        blur_across(avx2, out, rows + slot + radius, lines.dst_start + y - radius, count,
                    lines.length, taps);
        for (int i = 0; truncates && i < count; i++)
            out[i] = (float)(int)out[i];
        store_floats(avx2, &dst, strip.x0, count, y - radius, strip.z, out);
    }
}

IMF_TUNED_KERNEL(GAUSSIAN_COLUMNS)
{
    const int width =
        imf_min(GAUSSIAN_RING_FLOATS / (2 * taps.radius + 1) & -BLUR_BLOCK, MAX_STRIP);
    for (imf_tile strip = tile; strip.x0 < tile.x1; strip.x0 += width) {
        strip.x1 = strip.x0 + imf_min(width, tile.x1 - strip.x0);
        blur_strip(avx2, src, dst, strip, lines, &taps, truncates);
    }
}
