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

/* Neighbouring targets read pixels that are far apart, which a warp loads slowly. So the block
 * copies its rows to shared memory, a piece at a time. A lane then takes a row, and a warp every
 * eighth target. */
IMF_TUNED_KERNEL(AVERAGE_WIDE_SPANS)
{
    constexpr int PIECE = 256;
    __shared__ float rows[32][PIECE + 1];
    const average_span last = *average_span_of(table, taps, tile.x1 - 1);
    const int end = last.first + last.count;
    float sums[4] = {};
    for (int left = average_span_of(table, taps, tile.x0)->first, length; left < end;
         left += length) {
        length = min(PIECE, end - left);
        __syncthreads();
        IMF_UNROLL
        for (int i = 0; i < 4 * PIECE / 32; i++) {
            const int row = threadIdx.y + i % 4 * 8, column = threadIdx.x + i / 4 * 32;
            rows[row][column] = imf_get(src, left + min(column, length - 1),
                                        min(tile.y0 + row, tile.y1 - 1), tile.z);
        }
        __syncthreads();
        IMF_UNROLL
        for (int k = 0; k < 4; k++) {
            const int x = tile.x0 + threadIdx.y + 8 * k;
            if (x >= tile.x1)
                break;
            const average_span *span = average_span_of(table, taps, x);
            const int offset = span->first - left, stop = min(span->count, length - offset);
#pragma unroll 4
            for (int i = max(0, -offset); i < stop; i++)
                sums[k] += rows[threadIdx.x][offset + i] * __ldg(average_weights(span) + i);
        }
    }
    IMF_UNROLL
    for (int k = 0; k < 4; k++) {
        const int x = tile.x0 + threadIdx.y + 8 * k, y = tile.y0 + threadIdx.x;
        if (x < tile.x1 && y < tile.y1)
            IMF_AT(dst, x, y, tile.z) = sums[k];
    }
}
