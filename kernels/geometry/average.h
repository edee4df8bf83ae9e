/* Shrinking by weighted means, along x into floats and then along y. */
#ifndef KERNELS_GEOMETRY_AVERAGE_H
#define KERNELS_GEOMETRY_AVERAGE_H

#include "resize.h"

/* A target pixel is the sum of `count` source pixels from `first` on, times their weights. A table
 * holds these end to end, each with room for `taps` weights. */
typedef struct average_span {
    int32_t first, count;
} average_span;

/* How many target pixels wide the weights are. */
IMF_FN int support_of(int interpolation)
{
    return interpolation == INTERPOLATE_NONE ? 1 : interpolation == INTERPOLATE_BILINEAR ? 2 : 4;
}

/* The pixels that have a weight in one target. They may lie past the ends of the line. */
typedef struct weighed_pixels {
    int64_t from, to;
} weighed_pixels;

IMF_FN weighed_pixels pixels_for(resize_axis axis, int interpolation, int target)
{
    const double scale = (double)axis.count / axis.target, reach = support_of(interpolation) / 2.0;
    /* The 1e-8 leaves out a pixel that lies exactly at the limit of the reach. */
    const weighed_pixels pixels = {
        (int64_t)ceil(1e-8 + (axis.start - 0.5 + (target - reach + 0.5) * scale)),
        (int64_t)floor(-1e-8 + (axis.start - 0.5 + (target + reach + 0.5) * scale))};
    return pixels;
}

IMF_FN int clamp_to_line(resize_axis axis, int64_t pixel)
{
    return pixel < 0 ? 0 : pixel < axis.length ? (int)pixel : axis.length - 1;
}

/* An axis that does not shrink has spans that copy its pixels. */
IMF_FN average_span span_for(resize_axis axis, int interpolation, int target)
{
    average_span span = {target, 1};
    if (shrinks(axis)) {
        const weighed_pixels pixels = pixels_for(axis, interpolation, target);
        span.first = clamp_to_line(axis, pixels.from);
        span.count = clamp_to_line(axis, pixels.to) - span.first + 1;
    }
    return span;
}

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

/* Over the pixels of dst. It does what average_across does, sooner, on a GPU and for tables with at
 * least this many taps. */
enum { WIDE_SPAN_TAPS = 12 };
#define AVERAGE_WIDE_SPANS                                                                         \
    average_wide_spans, IMF_BLOCK(32, 8), IMF_TILE(32, 32), (imf_src, src), (imf_dst_f32, dst),    \
        (const void *, table), (int, taps)

#define AVERAGE_DOWN                                                                               \
    average_down, IMF_BLOCK(32, 4), IMF_TILE(128, 4), (imf_src_f32, src), (imf_dst, dst),          \
        (const void *, table), (int, taps)

#endif
