/* The mean or the variance of the float samples under a disc.
 *
 * Float sums depend on their order, so these keep ImageJ's: a full sum at the start of a row,
 * and then a change added for each step to the right. The changes are found in parallel. A disc
 * that reaches only one pixel gets a full sum everywhere. */
#ifndef KERNELS_RANK_FLOAT_MOMENTS_H
#define KERNELS_RANK_FLOAT_MOMENTS_H

#include "common/warp.h"
#include "moments.h"

typedef struct float_sums {
    double sum, squares;
} float_sums;

enum { WANTS_MEANS = 1, WANTS_VARIANCES = 2 };

/* Both kernels go over an extent one wide, in which an item is a row's columns from `left` to
 * before `right`. `starts` has the full sums at `left`, with a place for every row of src. */
#define DISC_FLOAT_STARTS                                                                          \
    disc_float_starts, IMF_BLOCK(32, 1), IMF_TILE(1, 32), (imf_src, src), (float_sums *, starts),  \
        (disc, window), (int, left)

enum { SLID_ROWS = 8 };
#define DISC_FLOAT_MOMENTS                                                                         \
    disc_float_moments, IMF_BLOCK(32, SLID_ROWS), IMF_TILE(1, SLID_ROWS), (imf_src, src),          \
        (const float_sums *, starts), (imf_dst, means), (imf_dst, variances), (int, wanted),       \
        (disc, window), (int, left), (int, right)

IMF_FN int64_t start_index(imf_src src, int y, int z)
{
    return (int64_t)z * src.height + y;
}

typedef struct moment_planes {
    imf_dst means, variances;
    int wanted;
} moment_planes;

/* Two counts in one word. The low half counts the samples that are plus infinity, and the high
 * half those that are minus infinity. NaN counts in both. */
typedef int64_t infinity_counts;

typedef struct row_slide {
    float_sums total;
    infinity_counts infinities; /* in the window; with any, a full sum is not needed */
    bool restart;               /* the next pixel gets a full sum */
} row_slide;

IMF_FN bool is_finite_sum(double v)
{
    return v - v == 0;
}

IMF_FN infinity_counts infinities_in(float v)
{
    return !(v <= IMF_FLOAT_MAX) + ((infinity_counts) !(v >= -IMF_FLOAT_MAX) << 32);
}

IMF_FN float_sums full_sums(imf_src src, disc window, int x, int y, int z)
{
    float_sums total = {0, 0};
    for (int dy = -window.reach, span = 0; dy <= window.reach; dy++) {
        span = disc_next_span(window, dy, span);
        for (int dx = -span; dx <= span; dx++) {
            const double v = imf_get_clamped(src, x + dx, y + dy, z);
            total.sum += v;
            total.squares += v * v;
        }
    }
    return total;
}

/* For one warp, which has the window's full sums in `total`. */
IMF_FN row_slide start_slide(float_sums total, imf_src src, disc window, int x, int y, int z)
{
    infinity_counts own = 0;
    for (int dy = -window.reach; dy <= window.reach && !is_finite_sum(total.sum); dy++)
        for (int span = disc_span(window, dy), dx = LANE - span; dx <= span; dx += WARP_SIZE)
            own += infinities_in(imf_get_clamped(src, x + dx, y + dy, z));
    const infinity_counts high = warp_sum((uint32_t)(own >> 32));
    const row_slide slide = {total, (high << 32) + warp_sum((uint32_t)own), false};
    return slide;
}

/* Returns how the counts change on the step to x, on which the sum changed by `change`. */
IMF_FN infinity_counts infinity_change(imf_src src, disc window, int x, int y, int z, double change)
{
    infinity_counts infinities = 0;
    for (int dy = -window.reach; dy <= window.reach && !is_finite_sum(change); dy++) {
        const int span = disc_span(window, dy);
        infinities += infinities_in(imf_get_clamped(src, x + span, y + dy, z)) -
                      infinities_in(imf_get_clamped(src, x - span - 1, y + dy, z));
    }
    return infinities;
}

/* Takes the step to x, where it may meet NaN or infinity. After a step that leaves NaN, ImageJ
 * takes a full sum; but it slides on from a full sum that is NaN, and so can spoil one pixel too
 * many. */
IMF_FN void step_over_non_finite(row_slide *slide, float_sums change, infinity_counts infinities,
                                 imf_src src, disc window, int x, int y, int z)
{
    slide->infinities += infinities;
    if (!slide->restart) {
        slide->total.sum += change.sum;
        slide->total.squares += change.squares;
    } else if (slide->infinities) {
        const double up = (uint32_t)slide->infinities ? IMF_INFINITY : 0;
        const double down = slide->infinities >> 32 ? IMF_INFINITY : 0;
        slide->total.sum = up - down;
        slide->total.squares = IMF_INFINITY;
    } else {
        slide->total = full_sums(src, window, x, y, z);
    }
    slide->restart = !slide->restart && slide->total.sum != slide->total.sum;
}

IMF_FN void put_mean(moment_planes to, int x, int y, int z, float_sums total, disc window)
{
    imf_put(to.means, x, y, z, (float)(total.sum / window.count));
}

IMF_FN void put_variance(moment_planes to, int x, int y, int z, float_sums total, disc window)
{
    imf_put(to.variances, x, y, z, variance_of(total.sum, total.squares, window));
}

IMF_FN void put_moments(moment_planes to, int x, int y, int z, float_sums total, disc window)
{
    if (to.wanted & WANTS_MEANS)
        put_mean(to, x, y, z, total, window);
    if (to.wanted & WANTS_VARIANCES)
        put_variance(to, x, y, z, total, window);
}

#endif
