/* The steps of a blur along one axis, of any sigma, on floats. Each is over its dst. */
#include "gaussian_axis.h"

IMF_POINT_KERNEL(gaussian_load, (imf_src, src), (imf_dst_f32, dst))
{
    IMF_AT(dst, x, y, z) = imf_get(src, x, y, z);
}

IMF_POINT_KERNEL(gaussian_store, (imf_src_f32, src), (imf_dst, dst), (int, truncates))
{
    const float value = IMF_AT(src, x, y, z);
    imf_put(dst, x, y, z, truncates ? floorf(value) : value);
}

/* One line of src, and the place in it of an item's output. */
typedef struct line_view {
    const float *held;
    int64_t step;
    int start, at;
} line_view;

IMF_FN line_view line_through(imf_src_f32 src, gaussian_lines lines, int x, int y, int z)
{
    line_view line;
    line.held = lines.are_rows ? IMF_ROW(src, y, z) : IMF_ROW(src, 0, z) + x;
    line.step = lines.are_rows ? 1 : src.pitch / (int64_t)sizeof(float);
    line.start = lines.src_start;
    line.at = lines.dst_start + (lines.are_rows ? x : y);
    return line;
}

IMF_FN float sample_at(line_view line, int i)
{
    return line.held[(i - line.start) * line.step];
}

IMF_KERNEL(gaussian_blur_lines, (imf_src_f32, src), (imf_dst_f32, dst), (gaussian_lines, lines),
           (gaussian_taps, taps))
{
    const line_view line = line_through(src, lines, x, y, z);
    const int to_last = lines.length - 1 - line.at;
    float sum = sample_at(line, line.at) * taps.weight[0];
    if (line.at <= taps.radius)
        sum += taps.beyond[line.at] * sample_at(line, 0);
    if (to_last <= gaussian_reach_of_last(taps.radius, lines.length))
        sum += taps.beyond[to_last] * sample_at(line, lines.length - 1);
    for (int d = 1; d <= taps.radius; d++) {
        const float before = d <= line.at ? sample_at(line, line.at - d) : 0;
        const float after = d <= to_last ? sample_at(line, line.at + d) : 0;
        sum += taps.weight[d] * (before + after);
    }
    IMF_AT(dst, x, y, z) = sum;
}

IMF_KERNEL(gaussian_shrink_lines, (imf_src_f32, src), (imf_dst_f32, dst), (gaussian_lines, lines),
           (gaussian_scale, scale), (const float *, splines))
{
    const line_view line = line_through(src, lines, x, y, z);
    float sum = GAUSSIAN_EMPTY_SUM;
    for (int role = 0; role < 3; role++) {
        const int start = gaussian_group_start(scale, line.at + role);
        float group = GAUSSIAN_EMPTY_SUM;
        for (int i = 0; i < scale.factor; i++)
            group +=
                sample_at(line, imf_clamp(start + i, 0, lines.length - 1)) * splines[4 * i + role];
        sum += group;
    }
    IMF_AT(dst, x, y, z) = sum;
}

IMF_KERNEL(gaussian_enlarge_lines, (imf_src_f32, src), (imf_dst_f32, dst), (gaussian_lines, lines),
           (gaussian_scale, scale), (const float *, splines))
{
    const line_view line = line_through(src, lines, x, y, z);
    const int j = gaussian_interval_of(scale, line.at);
    float weights[4];
    gaussian_enlarging_weights(weights, scale, splines,
                               line.at - gaussian_interval_start(scale, j));
    IMF_AT(dst, x, y, z) =
        gaussian_enlarged(weights, sample_at(line, j - 2), sample_at(line, j - 1),
                          sample_at(line, j), sample_at(line, j + 1));
}
