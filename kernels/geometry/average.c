#include "average.h"

IMF_FN float raw_weight(double distance, int interpolation)
{
    if (interpolation == INTERPOLATE_NONE)
        return 1;
    return interpolation == INTERPOLATE_BILINEAR ? 1 - (float)fabs(distance)
                                                 : (float)catmull_rom(distance);
}

/* The weights of pixels past the ends of the line go to its end pixels. */
IMF_FN void weigh(float *weights, average_span span, resize_axis axis, int interpolation,
                  int target)
{
    const double scale = (double)axis.count / axis.target;
    const weighed_pixels pixels = pixels_for(axis, interpolation, target);
    double total = 0;
    float held = 0;
    for (int64_t pixel = pixels.from; pixel <= pixels.to; pixel++) {
        const double position = ((double)(pixel - axis.start) + 0.5) / scale - 0.5;
        const float weight = raw_weight(target - position, interpolation);
        held = (pixel > 0 && pixel < axis.length ? 0 : held) + weight;
        weights[clamp_to_line(axis, pixel) - span.first] = held;
        total += weight;
    }
    for (int i = 0; i < span.count; i++)
        weights[i] = (float)(weights[i] / total);
}

/* Over the targets from `first_target` on. The spans count from `first_pixel`. */
IMF_KERNEL(weigh_targets, (float *, table), (int, taps), (resize_axis, axis), (int, interpolation),
           (int, first_target), (int, first_pixel))
{
    average_span *span = (average_span *)((char *)table + x * average_span_bytes(taps));
    float *weights = (float *)(span + 1);
    *span = span_for(axis, interpolation, first_target + x);
    if (shrinks(axis))
        weigh(weights, *span, axis, interpolation, first_target + x);
    else
        weights[0] = 1;
    span->first -= first_pixel;
}

IMF_GPU_ONLY_KERNEL(AVERAGE_WIDE_SPANS);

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
