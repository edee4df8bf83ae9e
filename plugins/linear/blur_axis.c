#include "blur_axis.h"

/* Enlarging reads two short samples on each side, and shrinking reads less than two groups. */
enum { SCALING_REACH = 4 };

static imf_buffer alloc_lines(const imf_job *job, imf_buffer like, gaussian_lines lines, int count)
{
    return imf_alloc(job, IMF_F32, lines.are_rows ? count : like.width,
                     lines.are_rows ? like.height : count, like.depth);
}

static imf_buffer blur_lines(const imf_job *job, imf_buffer floats, gaussian_lines lines, int count,
                             gaussian_taps taps)
{
    const imf_buffer blurred = alloc_lines(job, floats, lines, count);
    imf_launch(job, "gaussian_blur_lines", imf_over(blurred), floats, blurred, lines, taps);
    imf_release(job, floats);
    return blurred;
}

static imf_buffer scale_lines(const imf_job *job, const char *kernel, imf_buffer floats,
                              gaussian_lines lines, int count, gaussian_scale scale,
                              imf_buffer splines)
{
    const imf_buffer scaled = alloc_lines(job, floats, lines, count);
    imf_launch(job, kernel, imf_over(scaled), floats, scaled, lines, scale, splines);
    imf_release(job, floats);
    return scaled;
}

imf_buffer blur_axis(const imf_job *job, imf_buffer floats, gaussian_lines lines, int count,
                     gaussian_shape shape)
{
    if (shape.sigma <= GAUSSIAN_MAX_DIRECT_SIGMA)
        return blur_lines(job, floats, lines, count, direct_taps(shape));

    const scaled_axis axis = plan_scaled_axis(shape, lines.length, 0, lines.length);
    const gaussian_scale scale = axis.scale;
    float *weights = imf_memory(job, gaussian_spline_floats(scale) * sizeof(float));
    if (!weights)
        return floats;
    fill_splines(weights, scale);
    const imf_buffer splines = imf_upload(job, IMF_F32, weights, gaussian_spline_floats(scale));

    /* The short samples that enlarging reads, and those that blurring them reads. */
    const int first = gaussian_interval_of(scale, lines.dst_start) - 2;
    const int end = gaussian_interval_of(scale, lines.dst_start + count - 1) + 2;
    const int first_read = imf_max(first - axis.taps.radius, 0);
    const int end_read = imf_min(end + axis.taps.radius, scale.samples);

    const gaussian_lines shrinking = {lines.are_rows, lines.length, lines.src_start, first_read};
    const gaussian_lines blurring = {lines.are_rows, scale.samples, first_read, first};
    const gaussian_lines enlarging = {lines.are_rows, scale.samples, first, lines.dst_start};
    floats = scale_lines(job, "gaussian_shrink_lines", floats, shrinking, end_read - first_read,
                         scale, splines);
    floats = blur_lines(job, floats, blurring, end - first, axis.taps);
    floats = scale_lines(job, "gaussian_enlarge_lines", floats, enlarging, count, scale, splines);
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
