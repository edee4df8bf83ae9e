/* Follows a particle's outer boundary along the edges of its pixels, as ImageJ does. */
#ifndef KERNELS_PARTICLES_OUTLINE_H
#define KERNELS_PARTICLES_OUTLINE_H

#include "labels/bits.h"

typedef struct outline {
    int32_t start_x, start_y;      /* the top right corner of the particle's first run */
    uint32_t horizontal, vertical; /* total lengths */
    uint32_t cut_corners;
    bool is_traced;
    bool leaves_shape;
} outline;

/* The pixel that has (x, y) as a corner, and lies from it toward (dx, dy); both are 1 or -1. */
IMF_FN bool pixel_toward(imf_src_u32 bits, int x, int y, int dx, int dy)
{
    return bit_at(bits, x + (dx >> 1), y + (dy >> 1));
}

/* ImageJ tests two pixels at each corner of the boundary, and none along its sides. */
IMF_FN bool corner_is_inside(imf_src_u32 shape, int x, int y, bool leaves_vertically)
{
    return bit_at(shape, x, y) && bit_at(shape, x - !leaves_vertically, y - leaves_vertically);
}

/* Goes clockwise from the start, and gives up after `most_steps`. `shape` is the selection's, and
 * is read only if `tests_shape`. */
IMF_FN void trace_outline(outline *result, imf_src_u32 bits, imf_src_u32 shape, bool tests_shape,
                          uint32_t most_steps)
{
    outline traced = {result->start_x, result->start_y, 0, 0, 0, true, false};
    int x = traced.start_x, y = traced.start_y, dx = 0, dy = 1, side = 0;
    bool last_was_cut = false;
    for (uint32_t steps = 0; steps < most_steps; steps++) {
        x += dx;
        y += dy;
        side++;
        traced.horizontal += dx != 0;
        traced.vertical += dy != 0;
        const bool ahead_left = pixel_toward(bits, x, y, dx + dy, dy - dx);
        const bool ahead_right = pixel_toward(bits, x, y, dx - dy, dy + dx);
        if (ahead_right & !ahead_left)
            continue;

        /* In a staircase of single steps only every other corner is cut. */
        last_was_cut = (side > 1) | !last_was_cut;
        traced.cut_corners += last_was_cut;
        side = 0;
        const int turn = ahead_left ? -1 : 1, old_dx = dx;
        dx = -dy * turn;
        dy = old_dx * turn;
        if (tests_shape)
            traced.leaves_shape |= !corner_is_inside(shape, x, y, dy != 0);
        if (x == traced.start_x && y == traced.start_y) {
            *result = traced;
            return;
        }
    }
}

#endif
