#include "gaussian_weights.h"

#include "common/rounding.h"

#include <stdlib.h>

/* ImageJ cuts a curve off at the length of its line, but never before this many taps. A longer
 * curve arises only on a line shorter than sigma / 4, whose short line has 7 samples, so no curve
 * needs more. */
enum { MAX_TAPS = 50 };

/* A short line goes on for this many samples past each end of its pixels. */
enum { SAMPLES_BEYOND_END = 3 };

static int tap_count(gaussian_shape shape)
{
    return (int)fmin(MAX_TAPS, ceil(shape.sigma * sqrt(-2 * log(shape.accuracy))) + 1);
}

/* Replaces the end of the curve by a parabola that comes down to zero, to avoid a step there. */
static void bend_tail(float *curve, int count)
{
    double slope = INFINITY;
    int join = count;
    while (join > count / 2) {
        join--;
        const double needed = sqrt((double)curve[join]) / (count - join);
        if (!(needed < slope))
            break;
        slope = needed;
    }
    for (int i = join + 2; i < count; i++)
        curve[i] = (float)((count - i) * (count - i) * slope * slope);
}

/* Taps farther than `max_radius` are left out, but still count in the total. */
static gaussian_taps make_taps(gaussian_shape shape, int max_radius)
{
    const int count = tap_count(shape);
    float curve[MAX_TAPS] = {1};
    for (int i = 1; i < count; i++)
        curve[i] = (float)exp(-0.5 * i * i / shape.sigma / shape.sigma);
    if (count > 3 && count < MAX_TAPS)
        bend_tail(curve, count);

    double total = curve[0];
    for (int i = 1; i < count; i++)
        total += 2 * curve[i];
    if (count == MAX_TAPS)
        total = shape.sigma * sqrt(2 * M_PI);

    gaussian_taps taps = {.radius = imf_min(count - 1, max_radius)};
    double beyond = 0.5 + 0.5 * curve[0] / total;
    for (int i = 0; i <= taps.radius; i++) {
        beyond -= curve[i] / total;
        taps.weight[i] = (float)(curve[i] / total);
        taps.beyond[i] = (float)beyond;
    }
    return taps;
}

gaussian_taps direct_taps(gaussian_shape shape)
{
    return make_taps(shape, GAUSSIAN_MAX_RADIUS);
}

scaled_axis plan_scaled_axis(gaussian_shape shape, int length, int start, int count)
{
    const int factor = (int)fmin(floor(shape.sigma / 4), length);

    /* Shrinking and enlarging blur too, with variances of 1/4 and 1/3. */
    const gaussian_shape rest = {
        sqrt(shape.sigma * shape.sigma / ((double)factor * factor) - 1.0 / 3 - 1.0 / 4),
        shape.accuracy};
    const int reach = tap_count(rest) * factor;
    const int from = imf_max(start - reach, 0), to = imf_min(start + count + reach, length);
    const gaussian_scale scale = {factor, from - SAMPLES_BEYOND_END * factor,
                                  divide_up(to - from, factor) + 2 * SAMPLES_BEYOND_END};
    return (scaled_axis){scale, make_taps(rest, scale.samples)};
}

/* A quadratic B-spline three groups wide. */
static float shrinking_weight(int i, int factor)
{
    const int distance = abs(i - 3 * factor / 2);
    const double u = (double)distance / factor;
    return (float)((distance <= factor / 2 ? 0.75 - u * u : 0.125 + 0.5 * (u - 1) * (u - 2)) /
                   factor);
}

/* A cubic B-spline four intervals wide. */
static float enlarging_weight(int i, int factor)
{
    const double u = (double)abs(i - 2 * factor) / factor;
    return (float)(u < 1 ? 2.0 / 3 - u * u * (1 - 0.5 * u) : (2 - u) * (2 - u) * (2 - u) / 6);
}

void fill_splines(float *splines, gaussian_scale scale)
{
    const int factor = scale.factor;
    memset(splines, 0, gaussian_spline_floats(scale) * sizeof *splines);
    for (int i = 0; i < factor; i++) {
        for (int role = 0; role < 3; role++)
            splines[4 * i + role] = shrinking_weight(role * factor + i, factor);
        for (int row = 0; row < 4; row++)
            splines[gaussian_enlarging_row(scale, row) + i] =
                enlarging_weight(row * factor + factor - 1 - i, factor);
    }
}
