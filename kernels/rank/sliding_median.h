/* Tracks a window's median as it slides through a sorted region. sorted_tiles.h has the idea. */
#ifndef KERNELS_RANK_SLIDING_MEDIAN_H
#define KERNELS_RANK_SLIDING_MEDIAN_H

#include "chunk_members.h"
#include "common/bits.h"

typedef struct sorted_region {
    int x, y, z, width, height;
    const uint16_t *order; /* positions, by their samples */
    const uint16_t *ranks; /* row by row, each pixel's place in `order` */
    int not_nan;           /* the pixels that are not NaN, which come first */
} sorted_region;

/* A window with its centre at (x, y) of the region. */
typedef struct sliding_window {
    int x, y;
    int pivot, below; /* a multiple of CHUNK, and how many of its pixels have a lower rank */
    int not_nan;      /* how many are not NaN */
} sliding_window;

/* Returns the region that a tile's windows cover, not yet sorted. */
IMF_FN sorted_region region_of_tile(tile_plan plan, disc window, int index, int z)
{
    const int x = index % plan.across * plan.side, y = index / plan.across * plan.side;
    const int width = imf_min(plan.side, plan.area.width - x) + 2 * window.reach;
    const int height = imf_min(plan.side, plan.area.height - y) + 2 * window.reach;
    const int left = plan.area.x + x - window.reach, top = plan.area.y + y - window.reach;
    const sorted_region region = {left, top, z, width, height, 0, 0, 0};
    return region;
}

IMF_FN int index_of(const sorted_region *region, int position)
{
    return (position >> 8) * region->width + (position & 0xff);
}

IMF_FN bool holds_nan(const sorted_region *region, imf_type type)
{
    return type == IMF_F32 && region->not_nan < region->width * region->height;
}

IMF_FN int nth_set_bit(uint32_t bits, int n)
{
    int at = 0;
    IMF_UNROLL
    for (int half = 16; half; half /= 2) {
        const int lower = count_bits(bits >> at & ((1u << half) - 1));
        const int beyond = -(n >= lower);
        at += half & beyond;
        n -= lower & beyond;
    }
    return at;
}

IMF_FN int count_below(const sorted_region *region, disc window, int x, int y, int rank)
{
    int count = 0;
    for (int dy = -window.reach; dy <= window.reach; dy++) {
        const uint16_t *row = region->ranks + (y + dy) * region->width + x;
        for (int span = disc_span(window, dy), dx = -span; dx <= span; dx++)
            count += row[dx] < rank;
    }
    return count;
}

IMF_FN sliding_window start_window(const sorted_region *region, disc window, int x, int y, bool nan)
{
    /* The mean rank along the window's axes is near the median's, which shortens the search. */
    int sum = 0;
    for (int d = -window.reach; d <= window.reach; d++)
        sum +=
            region->ranks[y * region->width + x + d] + region->ranks[(y + d) * region->width + x];
    const int pivot = sum / (4 * window.reach + 2) / CHUNK * CHUNK;
    const sliding_window at = {x, y, pivot, count_below(region, window, x, y, pivot),
                               nan ? count_below(region, window, x, y, region->not_nan)
                                   : window.count};
    return at;
}

/* Returns the key of the window's n-th least pixel, from 0. Leaves the pivot at its chunk. */
IMF_FN uint32_t find_nth_key(sliding_window *at, int n, const sorted_region *region, imf_src src,
                             disc window, bool avx2)
{
    for (;;) {
        const bool back = at->below > n;
        at->pivot -= back ? CHUNK : 0;
        const uint32_t members =
            chunk_members(region->order + at->pivot, window, at->x, at->y, avx2);
        const int count = count_bits(members);
        at->below -= back ? count : 0;
        if ((unsigned)(n - at->below) < (unsigned)count) {
            const int position = region->order[at->pivot + nth_set_bit(members, n - at->below)];
            return key_at(src, region->x + (position & 0xff), region->y + (position >> 8),
                          region->z);
        }
        at->pivot += back ? 0 : CHUNK;
        at->below += back ? 0 : count;
    }
}

/* NaN stays, and is left out of its neighbours' windows. If that leaves two middle values, the
 * median is the pixel's own, brought between them. */
IMF_FN void put_median(sliding_window *at, const sorted_region *region, imf_src src, imf_dst dst,
                       disc window, bool avx2)
{
    const int x = region->x + at->x, y = region->y + at->y, z = region->z;
    const uint32_t own = key_at(src, x, y, z);
    if (src.type == IMF_F32 && own == NAN_KEY) {
        imf_put(dst, x, y, z, IMF_NAN);
        return;
    }
    uint32_t median = find_nth_key(at, (at->not_nan - 1) / 2, region, src, window, avx2);
    if (src.type == IMF_F32 && at->not_nan % 2 == 0 && own > median)
        median = find_nth_key(at, at->not_nan / 2, region, src, window, avx2);
    put_key(dst, x, y, z, median);
}

#endif
