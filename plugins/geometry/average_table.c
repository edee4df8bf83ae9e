#include "average_table.h"

#include "geometry/average.h"

/* How many target pixels wide the weights are. */
static int support_of(int interpolation)
{
    return interpolation == INTERPOLATE_NONE ? 1 : interpolation == INTERPOLATE_BILINEAR ? 2 : 4;
}

static float raw_weight(double distance, int interpolation)
{
    if (interpolation == INTERPOLATE_NONE)
        return 1;
    return interpolation == INTERPOLATE_BILINEAR ? 1 - (float)fabs(distance)
                                                 : (float)catmull_rom(distance);
}

static int clamp_to_line(resize_axis axis, int64_t pixel)
{
    return pixel < 0 ? 0 : pixel < axis.length ? (int)pixel : axis.length - 1;
}

/* Fills in the weights of one target. Those past the ends of the line go to its end pixels. */
static average_span weigh(float *weights, resize_axis axis, int interpolation, int target)
{
    const double scale = (double)axis.count / axis.target, reach = support_of(interpolation) / 2.0;
    /* The 1e-8 leaves out a pixel that lies exactly at the limit of the reach. */
    const int64_t from = (int64_t)ceil(1e-8 + (axis.start - 0.5 + (target - reach + 0.5) * scale));
    const int64_t to = (int64_t)floor(-1e-8 + (axis.start - 0.5 + (target + reach + 0.5) * scale));
    const average_span span = {clamp_to_line(axis, from),
                               clamp_to_line(axis, to) - clamp_to_line(axis, from) + 1};

    memset(weights, 0, span.count * sizeof *weights);
    double total = 0;
    for (int64_t pixel = from; pixel <= to; pixel++) {
        const double position = ((double)(pixel - axis.start) + 0.5) / scale - 0.5;
        const float weight = raw_weight(target - position, interpolation);
        weights[clamp_to_line(axis, pixel) - span.first] += weight;
        total += weight;
    }
    for (int i = 0; i < span.count; i++)
        weights[i] = (float)(weights[i] / total);
    return span;
}

average_table new_average_table(const imf_job *job, resize_axis axis, int interpolation,
                                int targets)
{
    const double widest = support_of(interpolation) * (double)axis.count / axis.target + 1;
    const int taps = shrinks(axis) ? (int)fmin(widest, axis.length) : 1;
    const int64_t bytes = targets * average_span_bytes(taps);
    const imf_buffer device = imf_alloc_array(job, IMF_F32, bytes / 4);
    return (average_table){imf_memory(job, sizeof(float) * device.width * device.height), device,
                           taps};
}

interval fill_average_table(const imf_job *job, const average_table *table, resize_axis axis,
                            int interpolation, interval targets)
{
    interval read = targets;
    if (!table->host)
        return read;
    const int64_t span_bytes = average_span_bytes(table->taps);
    for (int i = 0; i < targets.count; i++) {
        average_span *span = (average_span *)((char *)table->host + i * span_bytes);
        float *weights = (float *)(span + 1);
        if (shrinks(axis)) {
            *span = weigh(weights, axis, interpolation, targets.first + i);
        } else {
            *span = (average_span){targets.first + i, 1};
            weights[0] = 1;
        }
        if (i == 0)
            read.first = span->first;
        span->first -= read.first;
        read.count = span->first + span->count;
    }
    imf_write(job, table->device, table->host);
    return read;
}
