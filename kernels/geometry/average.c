#include "average.h"

/* An item is a column of AVERAGE_ROWS pixels, whose sums share weights and do not wait for each
 * other. */
IMF_KERNEL(average_across, (imf_src, src), (imf_dst_f32, dst), (const void *, table), (int, taps))
{
    const average_span *span = average_span_of(table, taps, x);
    const int top = y * AVERAGE_ROWS, first = span->first, count = span->count;
    float sums[AVERAGE_ROWS] = {0};
    for (int i = 0; i < count; i++) {
        const float weight = average_weights(span)[i];
        IMF_UNROLL
        for (int row = 0; row < AVERAGE_ROWS; row++)
            sums[row] += imf_get(src, first + i, imf_min(top + row, src.height - 1), z) * weight;
    }
    IMF_UNROLL
    for (int row = 0; row < AVERAGE_ROWS; row++) {
        if (top + row < src.height)
            IMF_AT(dst, x, top + row, z) = sums[row];
    }
}
