/* A flooded terrain as a byte for each pixel, laid out as terrain.h says. */
#ifndef KERNELS_BINARY_SEGMENT_H
#define KERNELS_BINARY_SEGMENT_H

#include "common/bits.h"
#include "terrain.h"

enum {
    SEGMENT_BACKGROUND = 0, /* was not to be flooded */
    SEGMENT_LINE = 1,       /* was left between two segments */
    SEGMENT_FRAME = 2,
    SEGMENT_DOUBTFUL = 3, /* a line pixel that may be a loose end; no other is one */
    SEGMENT_SET = 255,
};

IMF_FN bool is_line(uint8_t segment)
{
    return segment == SEGMENT_LINE || segment == SEGMENT_DOUBTFUL;
}

/* Returns the number of separate stretches of unset pixels around one. A corner only continues a
 * stretch, since lines are connected through their sides. */
IMF_FN int count_arms(const uint8_t *segments, int at, int width)
{
    uint32_t unset = 0;
    for (int direction = 0; direction < 8; direction++) {
        const uint8_t neighbor = segments[neighbor_of(at, direction, width)];
        const bool may_count =
            direction % 2 == 0 || neighbor == SEGMENT_FRAME || unset >> (direction - 1) & 1;
        unset |= (uint32_t)(may_count && neighbor != SEGMENT_SET) << direction;
    }
    const uint32_t before = unset << 1 | unset >> 7;
    return count_bits(unset & ~before);
}

#endif
