/* The last kernel of a large sigma. Walks down strips, blurring across the rows of `flat`; the last
 * four blurred rows make an interval of pixels. */
#include "gaussian_line_cpu.h"

enum { RESTORE_STRIP = 128 };

IMF_FN void blur_flat_row(bool avx2, float *out, imf_src_f32 flat, int x, int count, int j, int z,
                          const gaussian_taps *taps)
{
    static const float zeros[RESTORE_STRIP];
    const float *rows[LINE_POINTERS];
    for (int d = -taps->radius; d <= taps->radius; d++)
        rows[taps->radius + d] =
            j + d >= 0 && j + d < flat.height ? &IMF_AT(flat, x, j + d, z) : zeros;
    prefetch_row(IMF_ROW(flat, imf_min(j + taps->radius + 2, flat.height - 1), z), IMF_F32, x,
                 count);
    blur_across(avx2, out, rows + taps->radius, j, count, flat.height, taps);
}

IMF_TUNED_KERNEL(GAUSSIAN_RESTORE)
{
    _Alignas(64) float c[4][RESTORE_STRIP], out[RESTORE_STRIP];
    for (int x = tile.x0; x < tile.x1; x += RESTORE_STRIP) {
        const int count = imf_min(RESTORE_STRIP, tile.x1 - x);
        for (int j = tile.y0 - 3; j < tile.y1; j++) {
            blur_flat_row(avx2, c[(j + 1) & 3], flat, x - area.x, count, j + 1, tile.z, &taps);
            if (j < tile.y0)
                continue;
            const int start = gaussian_interval_start(down, j);
            const int end = imf_min(start + down.factor, area.y + area.height);
            for (int y = imf_max(start, area.y); y < end; y++) {
                float weights[4];
                gaussian_enlarging_weights(weights, down, splines, y - start);
                prefetch_row(IMF_ROW(dst, imf_min(y + 4, dst.height - 1), tile.z), dst.type, x,
                             count);
                for (int i = 0; i < count; i++)
                    out[i] = gaussian_enlarged(weights, c[(j - 2) & 3][i], c[(j - 1) & 3][i],
                                               c[j & 3][i], c[(j + 1) & 3][i]);
                store_blurred(avx2, src, dst, x, count, y, tile.z, out, unsharp);
            }
        }
    }
}
