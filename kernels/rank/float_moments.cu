/* A warp does a row: each lane finds one step's change, and all of them add the changes up. */
#include "float_moments.h"

enum { STEP_LANES = 32 };

struct warp_steps {
    double sum[STEP_LANES], squares[STEP_LANES];
    infinity_counts infinities[STEP_LANES];
};

/* The disc_span of each row of the disc, from the top down. */
__shared__ int16_t row_spans[2 * DISC_MAX_REACH + 1];

/* With INSIDE, the windows before and after the step lie wholly in the image. */
template <bool INSIDE> IMF_FN float_sums change_at(imf_src src, disc window, int x, int y, int z)
{
    float_sums change = {0, 0};
    const int top = y - window.reach;
    const char *centre = (const char *)((const float *)IMF_ROW(src, top, z) + x);
#pragma unroll 4
    for (int i = 0; i <= 2 * window.reach; i++, centre += src.pitch) {
        const int span = row_spans[i];
        const double left = INSIDE ? __ldg((const float *)centre - span - 1)
                                   : imf_get_clamped(src, x - span - 1, top + i, z);
        const double came = INSIDE ? __ldg((const float *)centre + span)
                                   : imf_get_clamped(src, x + span, top + i, z);
        change.sum = change.sum - left + came;
        change.squares = change.squares - left * left + came * came;
    }
    return change;
}

/* Takes the steps to x and the 31 pixels after it, and returns the sums at this lane's. */
IMF_FN float_sums take_steps(row_slide *slide, warp_steps *steps, imf_src src, disc window, int x,
                             int y, int z, bool variance)
{
    const int lane = threadIdx.x;
    const bool inside = x > window.reach && x + STEP_LANES + window.reach <= src.width &&
                        y >= window.reach && y + window.reach < src.height;
    const float_sums change = inside ? change_at<true>(src, window, x + lane, y, z)
                                     : change_at<false>(src, window, x + lane, y, z);
    __syncwarp();
    steps->sum[lane] = change.sum;
    steps->squares[lane] = change.squares;
    __syncwarp();

    float_sums mine = slide->total;
    if (__all_sync(~0u, is_finite_sum(mine.sum + change.sum))) {
        IMF_UNROLL
        for (int i = 0; i < STEP_LANES; i++) {
            if (i <= lane) {
                mine.sum += steps->sum[i];
                if (variance)
                    mine.squares += steps->squares[i];
            }
        }
        slide->total.sum = __shfl_sync(~0u, mine.sum, STEP_LANES - 1);
        slide->total.squares = __shfl_sync(~0u, mine.squares, STEP_LANES - 1);
        return mine;
    }
    steps->infinities[lane] = infinity_change(src, window, x + lane, y, z, change.sum);
    __syncwarp();
    for (int i = 0; i < STEP_LANES; i++) {
        step_over_non_finite(slide, {steps->sum[i], steps->squares[i]}, steps->infinities[i], src,
                             window, x + i, y, z);
        if (i == lane)
            mine = slide->total;
    }
    return mine;
}

IMF_FN void slide_right(imf_src src, imf_dst dst, disc window, int left, int right, int y, int z,
                        warp_steps *steps, bool variance)
{
    row_slide slide = start_slide(src, window, left, y, z);
    if (threadIdx.x == 0)
        imf_put(dst, left, y, z, float_moment(slide.total, window, variance));
    for (int x = left + 1; x < right; x += STEP_LANES) {
        const float_sums total = take_steps(&slide, steps, src, window, x, y, z, variance);
        if (x + (int)threadIdx.x < right)
            imf_put(dst, x + threadIdx.x, y, z, float_moment(total, window, variance));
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
    __shared__ __align__(16) warp_steps steps[4];
    const int y = tile.y0 + threadIdx.y, z = tile.z;
    if (src.type != IMF_F32)
        return;
    for (int i = threadIdx.y * STEP_LANES + threadIdx.x; i <= 2 * window.reach; i += 4 * STEP_LANES)
        row_spans[i] = disc_span(window, i - window.reach);
    __syncthreads();
    if (y >= tile.y1)
        return;
    if (window.reach == 1) {
#pragma unroll 2
        for (int x = left + threadIdx.x; x < right; x += STEP_LANES)
            imf_put(dst, x, y, z,
                    float_moment(smallest_sums(src, window, x, y, z), window, variance));
    } else if (variance) {
        slide_right(src, dst, window, left, right, y, z, &steps[threadIdx.y], true);
    } else {
        slide_right(src, dst, window, left, right, y, z, &steps[threadIdx.y], false);
    }
}
