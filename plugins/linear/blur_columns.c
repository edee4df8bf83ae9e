#include "blur_columns.h"

/* Enlarging reads two short samples on each side, and shrinking reads less than two groups. */
enum { SCALING_REACH = 4 };

imf_status blur_columns(const imf_job *job, imf_buffer src, imf_buffer dst, gaussian_lines lines,
                        gaussian_taps taps, int truncates)
{
    imf_extent extent = imf_over(dst);
    extent.scratch_bytes = GAUSSIAN_RING_FLOATS * sizeof(float);
    return imf_launch(job, "gaussian_columns", extent, src, dst, lines, taps, truncates);
}

static imf_buffer blur_floats(const imf_job *job, imf_buffer floats, gaussian_lines lines, int rows,
                              gaussian_taps taps)
{
    const imf_buffer blurred = imf_alloc(job, IMF_F32, floats.width, rows, floats.depth);
    blur_columns(job, floats, blurred, lines, taps, false);
    imf_release(job, floats);
    return blurred;
}

static imf_buffer scale_floats(const imf_job *job, const char *kernel, imf_buffer floats,
                               gaussian_lines lines, int rows, gaussian_scale scale,
                               imf_buffer splines)
{
    const imf_buffer scaled = imf_alloc(job, IMF_F32, floats.width, rows, floats.depth);
    imf_launch(job, kernel, imf_over(scaled), floats, scaled, lines, scale, splines);
    imf_release(job, floats);
    return scaled;
}

imf_buffer blur_float_columns(const imf_job *job, imf_buffer floats, gaussian_lines lines, int rows,
                              gaussian_shape shape)
{
    if (shape.sigma <= GAUSSIAN_MAX_DIRECT_SIGMA)
        return blur_floats(job, floats, lines, rows, direct_taps(shape));

    const scaled_axis axis = plan_scaled_axis(shape, lines.length, 0, lines.length);
    const gaussian_scale scale = axis.scale;
    float *weights = imf_memory(job, gaussian_spline_floats(scale) * sizeof(float));
    if (!weights)
        return floats;
    fill_splines(weights, scale);
    const imf_buffer splines = imf_upload(job, IMF_F32, weights, gaussian_spline_floats(scale));

    /* The short samples that enlarging reads, and those that blurring them reads. */
    const int first = gaussian_interval_of(scale, lines.dst_start) - 2;
    const int end = gaussian_interval_of(scale, lines.dst_start + rows - 1) + 2;
    const int first_read = imf_max(first - axis.taps.radius, 0);
    const int end_read = imf_min(end + axis.taps.radius, scale.samples);

    const gaussian_lines shrinking = {lines.length, lines.src_start, first_read};
    const gaussian_lines blurring = {scale.samples, first_read, first};
    const gaussian_lines enlarging = {scale.samples, first, lines.dst_start};
    floats = scale_floats(job, "gaussian_shrink_columns", floats, shrinking, end_read - first_read,
                          scale, splines);
    floats = blur_floats(job, floats, blurring, end - first, axis.taps);
    floats = scale_floats(job, "gaussian_enlarge_columns", floats, enlarging, rows, scale, splines);
    imf_release(job, splines);
    return floats;
}

int blur_reach(gaussian_shape shape, int length)
{
    if (shape.sigma <= GAUSSIAN_MAX_DIRECT_SIGMA)
        return direct_taps(shape).radius;
    const scaled_axis axis = plan_scaled_axis(shape, length, 0, length);
    return (axis.taps.radius + SCALING_REACH) * axis.scale.factor;
}
