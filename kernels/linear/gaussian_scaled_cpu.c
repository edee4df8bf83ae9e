/* The three kernels of a large sigma. */
#include "gaussian_line_cpu.h"

enum { SHORT_RUN = 512, PIXEL_RUN = 1024, RESTORE_STRIP = 128 };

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

/* Samples `first` to first + count - 1 of a row, a group at a time. */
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

/* The same, many samples at a time; this vectorises if `factor` is a small constant. */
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
            memcpy(&IMF_AT(narrow, j - corner.x, y - corner.y, tile.z), out, count * sizeof(float));
        }
    }
}

/* Whole intervals, from the samples that begin at `c`; for a small constant `factor`. */
IMF_FN void enlarge_by_intervals(float *restrict out, const float *restrict c, int intervals,
                                 gaussian_scale across, int factor, const float *restrict splines)
{
    float weights[4][4];
    for (int phase = 0; phase < factor; phase++)
        gaussian_enlarging_weights(weights[phase], across, splines, phase);
    for (int j = 0; j < intervals; j++) {
        IMF_UNROLL
        for (int phase = 0; phase < factor; phase++)
            out[j * factor + phase] =
                gaussian_enlarged(weights[phase], c[j], c[j + 1], c[j + 2], c[j + 3]);
    }
}

/* Pixels from `phase` of the first interval on, eight at a time: up to seven too many. */
IMF_FN void enlarge_by_phases(float *out, const float *c, int phase, int count,
                              gaussian_scale across, const float *splines)
{
    for (int x = 0; x < count;) {
        eight_floats w[4];
        for (int i = 0; i < 4; i++)
            w[i] = *(const eight_floats *)(splines + gaussian_enlarging_row(across, i) + phase);
        *(eight_floats *)(out + x) = c[0] * w[0] + c[1] * w[1] + c[2] * w[2] + c[3] * w[3];
        const int step = imf_min(8, across.factor - phase);
        x += step;
        phase += step;
        if (phase == across.factor) {
            phase = 0;
            c++;
        }
    }
}

/* `c` is the first sample that pixel `phase` of an interval reads. `out` needs room for eight
 * floats more on either side. */
IMF_FN void enlarge_row(float *out, const float *c, int phase, int count, gaussian_scale across,
                        const float *splines)
{
    const int intervals = (phase + count - 1) / across.factor + 1;
    if (across.factor == 2)
        enlarge_by_intervals(out - phase, c, intervals, across, 2, splines);
    else if (across.factor == 4)
        enlarge_by_intervals(out - phase, c, intervals, across, 4, splines);
    else
        enlarge_by_phases(out, c, phase, count, across, splines);
}

/* The three sums of a group, for each of a run of columns. */
typedef struct group_sums {
    _Alignas(64) float of_role[3][PIXEL_RUN + 16];
} group_sums;

IMF_FN void add_row_to_group(group_sums *restrict sums, const float *restrict pixels, int count,
                             const float *restrict weights, bool first_row)
{
    for (int x = 0; x < count; x++) {
        IMF_UNROLL
        for (int role = 0; role < 3; role++)
            sums->of_role[role][x] = (first_row ? GAUSSIAN_EMPTY_SUM : sums->of_role[role][x]) +
                                     pixels[x] * weights[role];
    }
}

IMF_TUNED_KERNEL(GAUSSIAN_FLATTEN)
{
    const int first = tile.y0 * run, end = imf_min(tile.y1 * run, down.samples);
    _Alignas(64) float padded[PIXEL_RUN + 32] = {0};
    float *pixels = padded + 16;
    group_sums *ring = tile.scratch;
    for (int x = tile.x0; x < tile.x1; x += PIXEL_RUN) {
        const int count = imf_min(PIXEL_RUN, tile.x1 - x);
        const int interval = gaussian_interval_of(across, x);
        const int phase = x - gaussian_interval_start(across, interval);
        for (int group = first; group < end + 2; group++) {
            for (int i = 0; i < down.factor; i++) {
                const int y = imf_clamp(gaussian_group_start(down, group) + i, 0, src.height - 1);
                if (y >= corner.y && y < corner.y + corner.height)
                    enlarge_row(pixels,
                                &IMF_AT(narrow, interval - 2 - corner.x, y - corner.y, tile.z),
                                phase, count, across, splines_across);
                else
                    load_floats(avx2, pixels, &src, x, count, y, tile.z, OUTSIDE_ZERO);
                add_row_to_group(&ring[group % 3], pixels, count, splines_down + 4 * i, i == 0);
            }
            if (group < first + 2)
                continue;
            float *restrict out = &IMF_AT(flat, x - left, group - 2, tile.z);
            for (int i = 0; i < count; i++)
                out[i] = ring[(group + 1) % 3].of_role[0][i] + ring[(group + 2) % 3].of_role[1][i] +
                         ring[group % 3].of_role[2][i];
        }
    }
}

IMF_FN void blur_flat_row(bool avx2, float *out, imf_src_f32 flat, int x, int count, int j, int z,
                          const gaussian_taps *taps)
{
    static const float zeros[RESTORE_STRIP];
    const float *rows[LINE_POINTERS];
    for (int d = -taps->radius; d <= taps->radius; d++)
        rows[taps->radius + d] =
            j + d >= 0 && j + d < flat.height ? &IMF_AT(flat, x, j + d, z) : zeros;
    prefetch_row(IMF_ROW(flat, imf_min(j + taps->radius + 2, flat.height - 1), z), IMF_F32, x,
                 count);
    blur_across(avx2, out, rows + taps->radius, j, count, flat.height, taps);
}

IMF_TUNED_KERNEL(GAUSSIAN_RESTORE)
{
    _Alignas(64) float c[4][RESTORE_STRIP], out[RESTORE_STRIP];
    for (int x = tile.x0; x < tile.x1; x += RESTORE_STRIP) {
        const int count = imf_min(RESTORE_STRIP, tile.x1 - x);
        for (int j = tile.y0 - 3; j < tile.y1; j++) {
            blur_flat_row(avx2, c[(j + 1) & 3], flat, x - area.x, count, j + 1, tile.z, &taps);
            if (j < tile.y0)
                continue;
            const int start = gaussian_interval_start(down, j);
            const int end = imf_min(start + down.factor, area.y + area.height);
            for (int y = imf_max(start, area.y); y < end; y++) {
                float weights[4];
                gaussian_enlarging_weights(weights, down, splines, y - start);
                prefetch_row(IMF_ROW(dst, imf_min(y + 4, dst.height - 1), tile.z), dst.type, x,
                             count);
                for (int i = 0; i < count; i++)
                    out[i] = gaussian_enlarged(weights, c[(j - 2) & 3][i], c[(j - 1) & 3][i],
                                               c[j & 3][i], c[(j + 1) & 3][i]);
                store_blurred(avx2, src, dst, x, count, y, tile.z, out, unsharp);
            }
        }
    }
}
