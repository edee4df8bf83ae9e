/* The first kernel of a large sigma: shrinks a run of each row, and blurs it. */
#include "gaussian_line_cpu.h"

enum { SHORT_RUN = 512 };

typedef float four_floats __attribute__((vector_size(16), aligned(4), may_alias));

/* The three sums of the group that starts at `x`, side by side. */
IMF_FN four_floats sum_group(imf_src src, int x, int y, int z, int factor, const float *splines)
{
    const four_floats *weights = (const four_floats *)splines;
    four_floats sums = GAUSSIAN_EMPTY_SUM * (four_floats){1, 1, 1, 1};
    for (int i = 0; i < factor; i++)
        sums += imf_get(src, imf_clamp(x + i, 0, src.width - 1), y, z) * weights[i];
    return sums;
}

/* Makes samples `first` to first + count - 1 of a row, a group at a time. */
IMF_FN void shrink_by_groups(float *out, imf_src src, int y, int z, int first, int count,
                             gaussian_scale across, const float *splines)
{
    float one_group = 0, two_groups = 0;
    for (int i = -2; i < count; i++) {
        const int x = gaussian_group_start(across, first + i + 2);
        const four_floats sums = sum_group(src, x, y, z, across.factor, splines);
        if (i >= 0)
            out[i] = two_groups + sums[2];
        two_groups = one_group + sums[1];
        one_group = sums[0];
    }
}

/* Does what shrink_by_groups does, many samples at a time. This vectorises if `factor` is a small
 * constant. */
IMF_FN void shrink_by_samples(float *restrict out, const float *restrict pixels, int count,
                              int factor, const float *restrict splines)
{
    for (int j = 0; j < count; j++) {
        float sums[3] = {GAUSSIAN_EMPTY_SUM, GAUSSIAN_EMPTY_SUM, GAUSSIAN_EMPTY_SUM};
        IMF_UNROLL
        for (int role = 0; role < 3; role++) {
            IMF_UNROLL
            for (int i = 0; i < factor; i++)
                sums[role] += pixels[(j + role) * factor + i] * splines[4 * i + role];
        }
        out[j] = sums[0] + sums[1] + sums[2];
    }
}

IMF_FN void shrink_row(bool avx2, float *out, imf_src src, int y, int z, int first, int count,
                       gaussian_scale across, const float *splines, float *scratch)
{
    if (across.factor < 2 || across.factor > 4) {
        shrink_by_groups(out, src, y, z, first, count, across, splines);
        return;
    }
    load_floats(avx2, scratch, &src, gaussian_group_start(across, first),
                (count + 2) * across.factor, y, z, OUTSIDE_CLAMPED);
    if (across.factor == 2)
        shrink_by_samples(out, scratch, count, 2, splines);
    else if (across.factor == 3)
        shrink_by_samples(out, scratch, count, 3, splines);
    else
        shrink_by_samples(out, scratch, count, 4, splines);
}

IMF_TUNED_KERNEL(GAUSSIAN_NARROW)
{
    _Alignas(64) float padded[SHORT_RUN + 2 * BLUR_BLOCK], out[SHORT_RUN];
    float *line = padded + BLUR_BLOCK;
    const float *pointers[LINE_POINTERS];
    const float *const *along = point_along(pointers, line, taps.radius);
    for (int y = tile.y0; y < tile.y1; y++) {
        for (int j = tile.x0; j < tile.x1; j += SHORT_RUN) {
            const int count = imf_min(SHORT_RUN, tile.x1 - j);
            const int first = imf_max(j - taps.radius, 0);
            const int end = imf_min(j + count + taps.radius, across.samples);
            memset(padded, 0, sizeof padded);
            shrink_row(avx2, line + (first - j), src, y, tile.z, first, end - first, across,
                       splines, tile.scratch);
            blur_along(avx2, out, along, j, count, across.samples, &taps);
            memcpy(&IMF_AT(narrow, j - held.x, y - held.y, tile.z), out, count * sizeof(float));
        }
    }
}
