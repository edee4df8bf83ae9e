#include "average.h"

/* A thread does four pixels of a row; those past the end read its padding. */
IMF_TUNED_KERNEL(AVERAGE_DOWN)
{
    const int x = tile.x0 + 4 * threadIdx.x, y = tile.y0 + threadIdx.y;
    if (x >= tile.x1 || y >= tile.y1)
        return;
    const average_span *span = average_span_of(table, taps, y);
    float sums[4] = {};
#pragma unroll 4
    for (int i = 0; i < span->count; i++) {
        const float4 pixels = __ldg((const float4 *)&IMF_AT(src, x, span->first + i, tile.z));
        const float weight = average_weights(span)[i];
        sums[0] += pixels.x * weight;
        sums[1] += pixels.y * weight;
        sums[2] += pixels.z * weight;
        sums[3] += pixels.w * weight;
    }
    IMF_UNROLL
    for (int i = 0; i < 4; i++) {
        if (x + i < tile.x1)
            imf_put(dst, x + i, y, tile.z, sums[i]);
    }
}
