/* The round window of the rank filters. Beyond the image it sees the nearest pixel inside. */
#ifndef KERNELS_RANK_DISC_H
#define KERNELS_RANK_DISC_H

#include <imgfilter/kernel.h>

enum { DISC_MAX_REACH = 1000 };

/* Every offset with dx * dx + dy * dy <= limit. */
typedef struct disc {
    int32_t limit;
    int32_t reach; /* the greatest dx or dy */
    int32_t count; /* always odd */
} disc;

/* Returns how far the row, or the column, at `distance` from the centre extends to either side. */
IMF_FN int disc_span(disc window, int distance)
{
    return (int)sqrtf((float)(window.limit - distance * distance));
}

IMF_FN bool disc_holds(disc window, int dx, int dy)
{
    return dx * dx + dy * dy <= window.limit;
}

/* Returns what disc_span does, without a square root, given the `span` of a neighbouring row. */
IMF_FN int disc_next_span(disc window, int distance, int span)
{
    while (disc_holds(window, distance, span + 1))
        span++;
    while (!disc_holds(window, distance, span))
        span--;
    return span;
}

IMF_FN disc disc_within(int limit)
{
    disc window = {limit, 0, 0};
    window.reach = disc_span(window, 0);
    for (int dy = -window.reach; dy <= window.reach; dy++)
        window.count += 2 * disc_span(window, dy) + 1;
    return window;
}

IMF_FN int row_inside(imf_src src, int y)
{
    return imf_clamp(y, 0, src.height - 1);
}

IMF_FN int column_inside(imf_src src, int x)
{
    return imf_clamp(x, 0, src.width - 1);
}

#endif
