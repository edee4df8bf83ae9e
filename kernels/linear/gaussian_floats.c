/* The steps around gaussian_columns, where a blur goes through floats. Each is over its dst. */
#include "gaussian_columns.h"

IMF_POINT_KERNEL(gaussian_load, (imf_src, src), (imf_dst_f32, dst))
{
    IMF_AT(dst, x, y, z) = imf_get(src, x, y, z);
}

IMF_POINT_KERNEL(gaussian_store, (imf_src_f32, src), (imf_dst, dst), (int, truncates))
{
    const float value = IMF_AT(src, x, y, z);
    imf_put(dst, x, y, z, truncates ? floorf(value) : value);
}

IMF_KERNEL(gaussian_shrink_columns, (imf_src_f32, src), (imf_dst_f32, dst), (gaussian_lines, lines),
           (gaussian_scale, scale), (const float *, splines))
{
    float sum = GAUSSIAN_EMPTY_SUM;
    for (int role = 0; role < 3; role++) {
        const int start = gaussian_group_start(scale, lines.dst_start + y + role);
        float group = GAUSSIAN_EMPTY_SUM;
        for (int i = 0; i < scale.factor; i++) {
            const int row = imf_clamp(start + i, 0, lines.length - 1) - lines.src_start;
            group += IMF_AT(src, x, row, z) * splines[4 * i + role];
        }
        sum += group;
    }
    IMF_AT(dst, x, y, z) = sum;
}

IMF_KERNEL(gaussian_enlarge_columns, (imf_src_f32, src), (imf_dst_f32, dst),
           (gaussian_lines, lines), (gaussian_scale, scale), (const float *, splines))
{
    const int at = lines.dst_start + y, interval = gaussian_interval_of(scale, at);
    const int row = interval - lines.src_start;
    float weights[4];
    gaussian_enlarging_weights(weights, scale, splines,
                               at - gaussian_interval_start(scale, interval));
    IMF_AT(dst, x, y, z) =
        gaussian_enlarged(weights, IMF_AT(src, x, row - 2, z), IMF_AT(src, x, row - 1, z),
                          IMF_AT(src, x, row, z), IMF_AT(src, x, row + 1, z));
}
