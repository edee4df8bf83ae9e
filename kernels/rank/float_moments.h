/* The mean or the variance of the float samples under a disc.
 *
 * Float sums depend on their order, so these keep ImageJ's: a full sum at the start of a row,
 * and then a change added for each step to the right. The changes are found in parallel. A disc
 * that reaches only one pixel gets a full sum everywhere. */
#ifndef KERNELS_RANK_FLOAT_MOMENTS_H
#define KERNELS_RANK_FLOAT_MOMENTS_H

#include "moments.h"

/* Over an extent one wide: an item is a row's columns from `left` to before `right`. */
#define DISC_FLOAT_MOMENTS                                                                         \
    disc_float_moments, IMF_BLOCK(32, 4), IMF_TILE(1, 4), (imf_src, src), (imf_dst, dst),          \
        (disc, window), (int, variance), (int, left), (int, right)

typedef struct float_sums {
    double sum, squares;
} float_sums;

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

IMF_FN row_slide start_slide(imf_src src, disc window, int x, int y, int z)
{
    row_slide slide = {full_sums(src, window, x, y, z), 0, false};
    for (int dy = -window.reach; dy <= window.reach && !is_finite_sum(slide.total.sum); dy++)
        for (int span = disc_span(window, dy), dx = -span; dx <= span; dx++)
            slide.infinities += infinities_in(imf_get_clamped(src, x + dx, y + dy, z));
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

IMF_FN float float_moment(float_sums total, disc window, bool variance)
{
    return variance ? variance_of(total.sum, total.squares, window)
                    : (float)(total.sum / window.count);
}

#endif
