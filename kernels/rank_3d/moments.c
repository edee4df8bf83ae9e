#include "moments.h"

enum { STRIP = IMF_GPU ? GPU_MOMENT_STRIP : CPU_MOMENT_STRIP };

typedef struct strip_sums {
    double sum[STRIP], squares[STRIP];
    int count[STRIP];
} strip_sums;

/* Returns the length of the strip that starts at column `left`. */
IMF_FN int strip_length(imf_src src, int left)
{
    return STRIP == 1 ? 1 : imf_min(STRIP, src.width - left);
}

/* NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign): sum_strip has zeroed the strip. */
IMF_FN void add_row(strip_sums *sums, imf_src src, ball_row row, int left, int y, int z,
                    bool with_squares)
{
    const int length = strip_length(src, left), room = src.width - left;
    for (int i = 0; i < length; i++)
        sums->count[i] += voxels_inside(src, row, left + i);
    for (int dx = imf_max(-row.half, 1 - left - length); dx <= imf_min(row.half, room - 1); dx++) {
        const int first = STRIP == 1 ? 0 : imf_max(0, -left - dx);
        const int end = STRIP == 1 ? 1 : imf_min(length, room - dx);
        IMF_INDEPENDENT
        for (int i = first; i < end; i++) {
            const float sample = imf_get(src, left + i + dx, y + row.dy, z + row.dz);
            sums->sum[i] += sample;
            if (with_squares)
                sums->squares[i] += sample * sample; /* squared in floats, as ImageJ does */
        }
    }
}
/* NOLINTEND(clang-analyzer-core.uninitialized.Assign) */

IMF_FN void sum_strip(strip_sums *sums, imf_src src, const ball_row *rows, ball window, int left,
                      int y, int z, bool with_squares)
{
    for (int i = 0; i < strip_length(src, left); i++) {
        sums->sum[i] = sums->squares[i] = 0;
        sums->count[i] = 0;
    }
    for (int r = 0; r < window.row_count; r++)
        if (is_row_inside(src, rows[r], y, z + window.src_z))
            add_row(sums, src, rows[r], left, y, z + window.src_z, with_squares);
}

IMF_KERNEL(mean_3d, (imf_src, src), (imf_dst, dst), (const ball_row *, rows), (ball, window))
{
    strip_sums sums;
    const int left = x * STRIP;
    sum_strip(&sums, src, rows, window, left, y, z, false);
    IMF_INDEPENDENT
    for (int i = 0; i < strip_length(src, left); i++) {
        const double mean = sums.sum[i] / sums.count[i];
        if (dst.type == IMF_F32)
            imf_put(dst, left + i, y, z, (float)mean);
        else
            imf_put_raw(dst, left + i, y, z, (uint32_t)(int)(mean + 0.5));
    }
}

IMF_KERNEL(variance_3d, (imf_src, src), (imf_dst_f32, dst), (const ball_row *, rows),
           (ball, window))
{
    strip_sums sums;
    const int left = x * STRIP;
    sum_strip(&sums, src, rows, window, left, y, z, true);
    IMF_INDEPENDENT
    for (int i = 0; i < strip_length(src, left); i++) {
        const double n = sums.count[i];
        const double variance = (sums.squares[i] - sums.sum[i] * sums.sum[i] / n) / (n - 1);
        IMF_AT(dst, left + i, y, z) = n > 1 ? imf_canonical((float)variance) : 0;
    }
}
