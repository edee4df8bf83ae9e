/* Takes a row in runs: vectorised loops find the change of each step, and a serial one adds them
 * up. */
#include "float_moments.h"

enum { STEP_RUN = 256 };

/* Sums or their changes, for `count` pixels from (x, y, z). */
typedef struct sums_run {
    double sum[STEP_RUN], squares[STEP_RUN];
    int x, y, z, count;
} sums_run;

/* The run's samples at an offset; copied to `spare` if some lie outside the image. */
IMF_FN const float *samples_at(imf_src src, const sums_run *run, int dx, int dy, float *spare)
{
    const float *row = IMF_ROW(src, row_inside(src, run->y + dy), run->z);
    const int first = run->x + dx, count = run->count;
    const int before = imf_clamp(-first, 0, count), end = imf_clamp(src.width - first, 0, count);
    if (before == 0 && end == count)
        return row + first;
    for (int i = 0; i < before; i++)
        spare[i] = row[0];
    for (int i = before; i < end; i++)
        spare[i] = row[first + i];
    for (int i = end; i < count; i++)
        spare[i] = row[src.width - 1];
    return spare;
}

IMF_FN void clear_sums(sums_run *run, bool variance)
{
    memset(run->sum, 0, run->count * sizeof(double));
    if (variance)
        memset(run->squares, 0, run->count * sizeof(double));
}

IMF_FN void find_full_sums(sums_run *run, imf_src src, disc window, bool variance)
{
    float spare[STEP_RUN] = {0};
    for (int dy = -window.reach; dy <= window.reach; dy++) {
        for (int span = disc_span(window, dy), dx = -span; dx <= span; dx++) {
            const float *samples = samples_at(src, run, dx, dy, spare);
            for (int i = 0; i < run->count; i++) {
                const double v = samples[i];
                run->sum[i] += v;
                if (variance)
                    run->squares[i] += v * v;
            }
        }
    }
}

IMF_FN void find_changes(sums_run *run, imf_src src, disc window, bool variance)
{
    float spare[2][STEP_RUN] = {{0}};
    for (int dy = -window.reach; dy <= window.reach; dy++) {
        const int span = disc_span(window, dy);
        const float *leaving = samples_at(src, run, -span - 1, dy, spare[0]);
        const float *coming = samples_at(src, run, span, dy, spare[1]);
        for (int i = 0; i < run->count; i++) {
            const double left = leaving[i], came = coming[i];
            run->sum[i] = run->sum[i] - left + came;
            if (variance)
                run->squares[i] = run->squares[i] - left * left + came * came;
        }
    }
}

/* Turns the run's changes into sums. */
IMF_FN void take_steps(sums_run *run, row_slide *slide, imf_src src, disc window, bool variance)
{
    int64_t unusual = !is_finite_sum(slide->total.sum);
    for (int i = 0; i < run->count; i++)
        unusual |= !is_finite_sum(run->sum[i]);

    if (!unusual) {
        float_sums total = slide->total;
        for (int i = 0; i < run->count; i++) {
            run->sum[i] = total.sum += run->sum[i];
            if (variance)
                run->squares[i] = total.squares += run->squares[i];
        }
        slide->total = total;
        return;
    }
    for (int i = 0, x = run->x; i < run->count; i++, x++) {
        const float_sums change = {run->sum[i], variance ? run->squares[i] : 0};
        const infinity_counts infinities =
            infinity_change(src, window, x, run->y, run->z, change.sum);
        step_over_non_finite(slide, change, infinities, src, window, x, run->y, run->z);
        run->sum[i] = slide->total.sum;
        run->squares[i] = slide->total.squares;
    }
}

IMF_FN void put_run(moment_planes to, const sums_run *run, disc window, bool variance)
{
    if (to.wanted & WANTS_MEANS) {
        IMF_INDEPENDENT
        for (int i = 0; i < run->count; i++)
            put_mean(to, run->x + i, run->y, run->z, (float_sums){run->sum[i], 0}, window);
    }
    if (variance) {
        IMF_INDEPENDENT
        for (int i = 0; i < run->count; i++)
            put_variance(to, run->x + i, run->y, run->z, (float_sums){run->sum[i], run->squares[i]},
                         window);
    }
}

IMF_FN void filter_row(imf_src src, float_sums start, moment_planes to, disc window, int left,
                       int right, int y, int z, bool variance)
{
    row_slide slide = start_slide(start, src, window, left, y, z);
    put_moments(to, left, y, z, start, window);

    sums_run run;
    run.y = y;
    run.z = z;
    for (run.x = left + 1; run.x < right; run.x += run.count) {
        run.count = imf_min(STEP_RUN, right - run.x);
        clear_sums(&run, variance);
        if (window.reach == 1) {
            find_full_sums(&run, src, window, variance);
        } else {
            find_changes(&run, src, window, variance);
            take_steps(&run, &slide, src, window, variance);
        }
        put_run(to, &run, window, variance);
    }
}

IMF_TUNED_KERNEL(DISC_FLOAT_STARTS)
{
    for (int y = tile.y0; y < tile.y1 && src.type == IMF_F32; y++)
        starts[start_index(src, y, tile.z)] = full_sums(src, window, left, y, tile.z);
}

IMF_TUNED_KERNEL(DISC_FLOAT_MOMENTS)
{
    const moment_planes to = {means, variances, wanted};
    for (int y = tile.y0; y < tile.y1 && src.type == IMF_F32; y++) {
        const float_sums start = starts[start_index(src, y, tile.z)];
        if (wanted & WANTS_VARIANCES)
            filter_row(src, start, to, window, left, right, y, tile.z, true);
        else
            filter_row(src, start, to, window, left, right, y, tile.z, false);
    }
}
