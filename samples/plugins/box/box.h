/* What the two bodies of the kernel share. Both add up columns and then a row of those sums, in
 * the same order, so their floats agree to the bit. */
#ifndef BOX_H
#define BOX_H

#include <imgfilter/kernel.h>

enum { MAX_RADIUS = 16, TILE_WIDTH = 64, TILE_HEIGHT = 8 };

#define BOX                                                                                        \
    box, IMF_BLOCK(TILE_WIDTH, TILE_HEIGHT), IMF_TILE(TILE_WIDTH, TILE_HEIGHT), (imf_src, src),    \
        (imf_dst, dst), (int, radius)

IMF_FN float column_sum(imf_src src, int x, int y, int z, int radius)
{
    float sum = 0;
    for (int dy = -radius; dy <= radius; dy++)
        sum += imf_get_clamped(src, x, y + dy, z);
    return sum;
}

IMF_FN float mean_of_columns(const float *sums, int radius)
{
    const int side = 2 * radius + 1;
    float sum = 0;
    for (int i = 0; i < side; i++)
        sum += sums[i];
    return sum / (float)(side * side);
}

#endif
