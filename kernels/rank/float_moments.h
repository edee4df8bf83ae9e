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

/* Two counts in one: of the samples that pull a sum to plus infinity, and in the high half of
 * those that pull it to minus infinity. NaN does both. */
typedef int64_t infinite_pulls;

typedef struct row_slide {
    float_sums total;
    infinite_pulls pulls; /* spare a full sum whose result they settle */
    bool restart;         /* the next pixel gets a full sum */
} row_slide;

IMF_FN bool is_finite_sum(double v)
{
    return v - v == 0;
}

IMF_FN infinite_pulls pulls_of(float v)
{
    return !(v <= IMF_FLOAT_MAX) + ((infinite_pulls) !(v >= -IMF_FLOAT_MAX) << 32);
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
            slide.pulls += pulls_of(imf_get_clamped(src, x + dx, y + dy, z));
    return slide;
}

/* What the pulls gain on the step to x, whose sum changed by `change`. */
IMF_FN infinite_pulls pull_change(imf_src src, disc window, int x, int y, int z, double change)
{
    infinite_pulls pulls = 0;
    for (int dy = -window.reach; dy <= window.reach && !is_finite_sum(change); dy++) {
        const int span = disc_span(window, dy);
        pulls += pulls_of(imf_get_clamped(src, x + span, y + dy, z)) -
                 pulls_of(imf_get_clamped(src, x - span - 1, y + dy, z));
    }
    return pulls;
}

/* The step to x, where it may meet NaN or infinity. After a step that leaves NaN, ImageJ takes a
 * full sum; but it slides on from a full sum that is NaN, and so can spoil one pixel too many. */
IMF_FN void step_with_care(row_slide *slide, float_sums change, infinite_pulls pulls, imf_src src,
                           disc window, int x, int y, int z)
{
    slide->pulls += pulls;
    if (!slide->restart) {
        slide->total.sum += change.sum;
        slide->total.squares += change.squares;
    } else if (slide->pulls) {
        const double up = (uint32_t)slide->pulls ? IMF_INFINITY : 0;
        const double down = slide->pulls >> 32 ? IMF_INFINITY : 0;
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
