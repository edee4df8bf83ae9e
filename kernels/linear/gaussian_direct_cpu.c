/* Walks down strips so narrow that the rows within the radius, already blurred along x, stay in
 * the first-level cache. */
#include "gaussian_line_cpu.h"

enum { CACHED_FLOATS = 6 << 10, MIN_STRIP = 128, MAX_STRIP = 512, ROWS_AHEAD = 4 };

_Static_assert(LINE_POINTERS *MIN_STRIP <= GAUSSIAN_RING_FLOATS, "the ring must fit");

IMF_FN void blur_strip(bool avx2, imf_src src, imf_dst dst, imf_rect strip, int z, float *ring,
                       const gaussian_taps *taps, float unsharp)
{
    const int radius = taps->radius, span = 2 * radius + 1, pitch = whole_blocks(strip.width);
    _Alignas(64) float line[MAX_STRIP + 2 * BLUR_BLOCK], out[MAX_STRIP];
    const float *pointers[LINE_POINTERS];
    const float *const *along = point_along(pointers, line + BLUR_BLOCK, radius);

    /* The ring twice over, so that any `span` rows in a row can be pointed to. */
    const float *rows[2 * LINE_POINTERS];
    for (int i = 0; i < span; i++)
        rows[i] = rows[span + i] = ring + i * pitch;

    const int margin = (radius + 15) & ~15; /* the conversion is quickest in whole vectors */
    int slot = 0;
    for (int y = strip.y - radius; y < strip.y + strip.height + radius; y++) {
        if (y >= 0 && y < src.height) {
            prefetch_row(IMF_ROW(src, imf_min(y + ROWS_AHEAD, src.height - 1), z), src.type,
                         strip.x, strip.width + BLUR_BLOCK);
            load_floats(avx2, line + BLUR_BLOCK - margin, &src, strip.x - margin,
                        pitch + 2 * margin, y, z, OUTSIDE_ZERO);
            blur_along(avx2, ring + slot * pitch, along, strip.x, strip.width, src.width, taps);
        } else {
            memset(ring + slot * pitch, 0, pitch * sizeof(float));
        }
        slot = slot + 1 < span ? slot + 1 : 0;
        if (y - radius >= strip.y) {
            prefetch_row(IMF_ROW(dst, y - radius, z), dst.type, strip.x, strip.width);
            blur_across(avx2, out, rows + slot + radius, y - radius, strip.width, src.height, taps);
            store_blurred(avx2, src, dst, strip.x, strip.width, y - radius, z, out, unsharp);
        }
    }
}

IMF_TUNED_KERNEL(GAUSSIAN_DIRECT)
{
    const int width =
        imf_clamp(CACHED_FLOATS / (2 * taps.radius + 1) & -BLUR_BLOCK, MIN_STRIP, MAX_STRIP);
    const int top = tile.y0 * band, rows = imf_min(tile.y1 * band, area.height) - top;
    for (int x = tile.x0; x < tile.x1; x += width) {
        const imf_rect strip = {x, area.y + top, imf_min(width, tile.x1 - x), rows};
        blur_strip(avx2, src, dst, strip, tile.z, tile.scratch, &taps, unsharp);
    }
}
