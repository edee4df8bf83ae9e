/* Shrinking by weighted means, along x into floats and then along y. */
#ifndef KERNELS_GEOMETRY_AVERAGE_H
#define KERNELS_GEOMETRY_AVERAGE_H

#include <imgfilter/kernel.h>

/* A target pixel is the sum of `count` source pixels from `first` on, times their weights. A table
 * holds these end to end, each with room for `taps` weights. */
typedef struct average_span {
    int32_t first, count;
} average_span;

/* One item of average_across does this many rows of a column. */
enum { AVERAGE_ROWS = 4 };

IMF_FN int64_t average_span_bytes(int taps)
{
    return (int64_t)(sizeof(average_span) + sizeof(float) * taps);
}

IMF_FN const average_span *average_span_of(const void *table, int taps, int target)
{
    return (const average_span *)((const char *)table + target * average_span_bytes(taps));
}

IMF_FN const float *average_weights(const average_span *span)
{
    return (const float *)(span + 1);
}

#define AVERAGE_DOWN                                                                               \
    average_down, IMF_BLOCK(32, 4), IMF_TILE(128, 4), (imf_src_f32, src), (imf_dst, dst),          \
        (const void *, table), (int, taps)

#endif
