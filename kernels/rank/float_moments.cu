/* A lane takes one row's full sum. Then a warp slides along a row: its lanes find the changes of a
 * run of steps, and one lane adds them up.
 *
 * The square of a float is exact in a double, so fma gives what a product and a sum would. */
#include "float_moments.h"
#include "row_spans_gpu.h"

/* A disc of less than SHARED_REACH has too few samples to repay sharing them. */
enum { START_RUN = 256, SHARED_REACH = 4 };

/* The lanes go through the image's rows together, each adding what its own disc holds. */
IMF_FN float_sums full_sums_together(imf_src src, disc window, int left, imf_tile tile)
{
    __shared__ __align__(16) double samples[START_RUN];
    float_sums total = {0, 0};
    for (int row = -window.reach; row < tile.y1 - tile.y0 + window.reach; row++) {
        const int dy = row - LANE;
        const int width = abs(dy) <= window.reach ? 2 * disc_span(window, dy) + 1 : 0;
        const int widest = warp_max(width), skipped = (widest - width) / 2;
        for (int first = 0; first < widest; first += START_RUN) {
            __syncwarp();
            IMF_UNROLL
            for (int i = 0; i < START_RUN; i += WARP_SIZE)
                samples[i + LANE] = imf_get_clamped(src, left - widest / 2 + first + i + LANE,
                                                    tile.y0 + row, tile.z);
            __syncwarp();
            for (int part = 0; part < min(widest - first, START_RUN); part += 16) {
                double2 pairs[8];
                IMF_UNROLL
                for (int i = 0; i < 8; i++)
                    pairs[i] = ((const double2 *)&samples[part])[i];
                IMF_UNROLL
                for (int i = 0; i < 16; i++) {
                    const double v = i % 2 ? pairs[i / 2].y : pairs[i / 2].x;
                    if ((unsigned)(first + part + i - skipped) < width)
                        total = {total.sum + v, fma(v, v, total.squares)};
                }
            }
        }
    }
    return total;
}

IMF_TUNED_KERNEL(DISC_FLOAT_STARTS)
{
    if (src.type != IMF_F32)
        return;
    const int y = tile.y0 + LANE;
    const float_sums total = window.reach < SHARED_REACH
                                 ? full_sums(src, window, left, y, tile.z)
                                 : full_sums_together(src, window, left, tile);
    if (y < tile.y1)
        starts[start_index(src, y, tile.z)] = total;
}

/* A lane has every 32nd of a run's steps. */
enum { LANE_STEPS = 4, WARP_STEPS = LANE_STEPS * WARP_SIZE };

/* The changes of a run of steps, until they are replaced by the sums. */
struct __align__(16) warp_steps
{
    double sums[2][WARP_STEPS]; /* of the samples, and of their squares */
    infinity_counts infinities[WARP_STEPS];
    row_slide slide;
};

/* For this lane's steps, of which the first is to x. With INSIDE, no window passes the image's left
 * or right side. */
template <bool INSIDE, bool VARIANCE>
IMF_FN void find_changes(float_sums *changes, imf_src src, disc window, int x, int y, int z)
{
    IMF_UNROLL
    for (int i = 0; i < LANE_STEPS; i++)
        changes[i] = {0, 0};
#pragma unroll 2
    for (int down = 0; down <= 2 * window.reach; down++) {
        const float *row = (const float *)IMF_ROW(src, row_inside(src, y - window.reach + down), z);
        const auto sample = [&](int first, int i) -> double {
            return __ldg(INSIDE ? row + first + i * WARP_SIZE
                                : row + column_inside(src, first + i * WARP_SIZE));
        };
        const int span = row_spans[down];
        IMF_UNROLL
        for (int i = 0; i < LANE_STEPS; i++) {
            const double left = sample(x - span - 1, i), came = sample(x + span, i);
            changes[i].sum = changes[i].sum - left + came;
            if (VARIANCE)
                changes[i].squares = fma(came, came, fma(-left, left, changes[i].squares));
        }
    }
}

/* One lane does the samples' sums, and one those of their squares. */
IMF_FN void add_up_changes(warp_steps *steps)
{
    if (LANE >= 2)
        return;
    double *kept = LANE ? &steps->slide.total.squares : &steps->slide.total.sum, total = *kept;
    double2 *pairs = (double2 *)steps->sums[LANE];
#pragma unroll 16
    for (int i = 0; i < WARP_STEPS / 2; i++) {
        double2 pair = pairs[i];
        pair.x += total;
        total = pair.y += pair.x;
        pairs[i] = pair;
    }
    *kept = total;
}

IMF_FN void add_up_non_finite(warp_steps *steps, imf_src src, disc window, int x, int count, int y,
                              int z)
{
    for (int i = LANE; i < count; i += WARP_SIZE)
        steps->infinities[i] = infinity_change(src, window, x + i, y, z, steps->sums[0][i]);
    __syncwarp();
    if (LANE != 0)
        return;
    row_slide slide = steps->slide;
    for (int i = 0; i < count; i++) {
        step_over_non_finite(&slide, {steps->sums[0][i], steps->sums[1][i]}, steps->infinities[i],
                             src, window, x + i, y, z);
        steps->sums[0][i] = slide.total.sum;
        steps->sums[1][i] = slide.total.squares;
    }
    steps->slide = slide;
}

/* Takes the steps to `count` pixels from x, and leaves their sums in `steps`. */
template <bool VARIANCE>
IMF_FN void take_steps(warp_steps *steps, imf_src src, disc window, int x, int count, int y, int z)
{
    float_sums changes[LANE_STEPS];
    if (x > window.reach && x <= src.width - WARP_STEPS - window.reach)
        find_changes<true, VARIANCE>(changes, src, window, x + LANE, y, z);
    else
        find_changes<false, VARIANCE>(changes, src, window, x + LANE, y, z);
    __syncwarp();
    double all = steps->slide.total.sum;
    IMF_UNROLL
    for (int i = 0; i < LANE_STEPS; i++) {
        steps->sums[0][i * WARP_SIZE + LANE] = changes[i].sum;
        steps->sums[1][i * WARP_SIZE + LANE] = changes[i].squares;
        all += changes[i].sum;
    }
    __syncwarp();
    if (warp_any(!is_finite_sum(all)))
        add_up_non_finite(steps, src, window, x, count, y, z);
    else
        add_up_changes(steps);
    __syncwarp();
}

IMF_FN void slide_right(warp_steps *steps, imf_src src, float_sums start, moment_planes to,
                        disc window, int left, int right, int y, int z)
{
    const row_slide slide = start_slide(start, src, window, left, y, z);
    if (LANE == 0) {
        steps->slide = slide;
        put_moments(to, left, y, z, start, window);
    }
    for (int x = left + 1, count; x < right; x += count) {
        count = min(right - x, WARP_STEPS);
        if (to.wanted & WANTS_VARIANCES)
            take_steps<true>(steps, src, window, x, count, y, z);
        else
            take_steps<false>(steps, src, window, x, count, y, z);
        for (int i = LANE; i < count; i += WARP_SIZE)
            put_moments(to, x + i, y, z, {steps->sums[0][i], steps->sums[1][i]}, window);
    }
}

IMF_FN float_sums smallest_sums(imf_src src, disc window, int x, int y, int z)
{
    float_sums total = {0, 0};
    IMF_UNROLL
    for (int i = 0; i < 9; i++) {
        const int dx = i % 3 - 1, dy = i / 3 - 1;
        const float sample = imf_get_clamped(src, x + dx, y + dy, z);
        const double v = disc_holds(window, dx, dy) ? sample : 0;
        total.sum += v;
        total.squares += v * v;
    }
    return total;
}

IMF_TUNED_KERNEL(DISC_FLOAT_MOMENTS)
{
    __shared__ warp_steps steps[SLID_ROWS];
    const int y = tile.y0 + threadIdx.y, z = tile.z;
    if (src.type != IMF_F32)
        return;
    share_spans(window);
    if (y >= tile.y1)
        return;
    const moment_planes to = {means, variances, wanted};
    if (window.reach > 1) {
        slide_right(&steps[threadIdx.y], src, starts[start_index(src, y, z)], to, window, left,
                    right, y, z);
        return;
    }
#pragma unroll 2
    for (int x = left + LANE; x < right; x += WARP_SIZE)
        put_moments(to, x, y, z, smallest_sums(src, window, x, y, z), window);
}
