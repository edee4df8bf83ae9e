/* The second kernel of a large sigma. Walks down strips, enlarging each row of `narrow` and adding
 * it to the sums of its group; the last three groups make a row of `flat`. */
#include "gaussian_line_cpu.h"

enum { PIXEL_RUN = 1024 };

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
                if (y >= held.y && y < held.y + held.height)
                    enlarge_row(pixels, &IMF_AT(narrow, interval - 2 - held.x, y - held.y, tile.z),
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
