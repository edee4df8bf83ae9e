#include "average.h"

enum { AVERAGE_STRIP = 1024 };

IMF_TUNED_KERNEL(AVERAGE_DOWN)
{
    for (int y = tile.y0; y < tile.y1; y++) {
        const average_span *span = average_span_of(table, taps, y);
        for (int left = tile.x0; left < tile.x1; left += AVERAGE_STRIP) {
            const int count = imf_min(AVERAGE_STRIP, tile.x1 - left);
            _Alignas(64) float sums[AVERAGE_STRIP];
            memset(sums, 0, count * sizeof *sums);
            for (int i = 0; i < span->count; i++) {
                const float *pixels = &IMF_AT(src, left, span->first + i, tile.z);
                const float weight = average_weights(span)[i];
                for (int x = 0; x < count; x++)
                    sums[x] += pixels[x] * weight;
            }
            for (int x = 0; x < count; x++)
                imf_put(dst, left + x, y, tile.z, sums[x]);
        }
    }
}
