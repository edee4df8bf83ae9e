/* Follows a particle's outer boundary along the edges of its pixels, as ImageJ does.
 *
 * A pixel is known here by the number of its bit, counted through the rows of the mask, so that a
 * step in any direction is one addition. */
#ifndef KERNELS_PARTICLES_OUTLINE_H
#define KERNELS_PARTICLES_OUTLINE_H

#include "common/bits.h"
#include "sums.h"

IMF_FN bool is_set(imf_src_u32 bits, int64_t pixel)
{
    return bits.data[pixel >> 5] >> (pixel & 31) & 1;
}

/* The boundary is walked clockwise, with the particle on the right. */
typedef struct walker {
    int64_t inside;      /* the pixel beside the edge just walked */
    int32_t ahead, left; /* steps from it */
} walker;

IMF_FN bool goes_vertically(walker w)
{
    return w.left == 1 || w.left == -1;
}

/* ImageJ tests two pixels at each corner of the boundary, and none along its sides: the one below
 * and right of the corner, and the one before that in the direction of the next side. */
IMF_FN bool corner_is_inside(imf_src_u32 shape, walker w)
{
    const int64_t lower_right = w.inside + imf_max(w.ahead, 0) + imf_max(w.left, 0);
    return is_set(shape, lower_right) && is_set(shape, lower_right - imf_max(w.left, -w.left));
}

/* The bits of the particles, and those of a shaped selection, which have the same pitch and are
 * read only if `tests_shape`. */
typedef struct traced_mask {
    imf_src_u32 bits, shape;
    bool tests_shape;
} traced_mask;

/* Fills in a particle's outline from its start_x, unless that takes more than `most_steps`. */
IMF_FN void trace_outline(shape_sums *particle, traced_mask mask, uint32_t most_steps)
{
    const imf_src_u32 bits = mask.bits;
    outline traced = {0, 0, 0, particle->outline.start_x, true, false};
    const int32_t down = (int32_t)bits.pitch * 8;
    const int64_t start = (bounds_of(particle).y + 1) * (int64_t)down + 32 + traced.start_x;
    walker w = {start, down, 1};
    bool has_just_cut = false;
    for (uint32_t steps = 0; steps < most_steps;) {
        steps++;
        traced.vertical += goes_vertically(w);
        const bool turns_left = is_set(bits, w.inside + w.ahead + w.left);
        const bool goes_straight = is_set(bits, w.inside + w.ahead) & !turns_left;
        /* In a staircase of single steps only every other corner is cut. */
        has_just_cut = !goes_straight & !has_just_cut;
        traced.cut_corners += has_just_cut;
        if (mask.tests_shape && !goes_straight)
            traced.leaves_shape |= !corner_is_inside(mask.shape, w);

        const walker before = w;
        w.inside += turns_left ? w.ahead + w.left : goes_straight ? w.ahead : 0;
        w.ahead = turns_left ? before.left : goes_straight ? before.ahead : -before.left;
        w.left = turns_left ? -before.ahead : goes_straight ? before.left : before.ahead;
        if (w.inside == start && w.ahead == down) {
            traced.horizontal = steps - traced.vertical;
            particle->outline = traced;
            return;
        }
    }
}

#endif
