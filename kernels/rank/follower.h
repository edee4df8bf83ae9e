/* Follows a window's median through a sorted region: see sorted_tiles.h. */
#ifndef KERNELS_RANK_FOLLOWER_H
#define KERNELS_RANK_FOLLOWER_H

#include "sorted_tiles.h"

typedef struct sorted_region {
    int x, y, z, width, height;
    const uint16_t *order; /* positions, by their samples */
    const uint16_t *ranks; /* row by row, each pixel's place in `order` */
    int numbers;           /* the pixels that are not NaN, which come first */
} sorted_region;

/* A window with its centre at (x, y) of the region. */
typedef struct follower {
    int x, y;
    int pivot, below; /* a multiple of CHUNK, and how many of its pixels have a lower rank */
    int numbers;      /* how many are not NaN */
} follower;

/* Not yet sorted. */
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
    return type == IMF_F32 && region->numbers < region->width * region->height;
}

IMF_FN int count_bits(uint32_t bits)
{
#if IMF_GPU
    return __popc(bits);
#else
    return __builtin_popcount(bits);
#endif
}

/* A bit for each position of the chunk that lies in the window. */
IMF_FN uint32_t plain_members(const uint16_t *chunk, disc window, int x, int y)
{
    uint32_t members = 0;
    for (int i = 0; i < CHUNK; i++)
        members |= (uint32_t)disc_holds(window, (chunk[i] & 0xff) - x, (chunk[i] >> 8) - y) << i;
    return members;
}

/* The same, as fast as the device can; its file defines it. */
IMF_FN uint32_t chunk_members(const uint16_t *chunk, disc window, int x, int y, bool avx2);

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

IMF_FN follower start_follower(const sorted_region *region, disc window, int x, int y, bool nan)
{
    /* The mean rank along the window's axes is near the median's, which shortens the search. */
    int sum = 0;
    for (int d = -window.reach; d <= window.reach; d++)
        sum +=
            region->ranks[y * region->width + x + d] + region->ranks[(y + d) * region->width + x];
    const int pivot = sum / (4 * window.reach + 2) / CHUNK * CHUNK;
    const follower f = {x, y, pivot, count_below(region, window, x, y, pivot),
                        nan ? count_below(region, window, x, y, region->numbers) : window.count};
    return f;
}

/* The key of the window's n-th least pixel, from 0. Leaves the pivot at its chunk. */
IMF_FN uint32_t seek(follower *f, int n, const sorted_region *region, imf_src src, disc window,
                     bool avx2)
{
    for (;;) {
        const bool back = f->below > n;
        f->pivot -= back ? CHUNK : 0;
        const uint32_t members = chunk_members(region->order + f->pivot, window, f->x, f->y, avx2);
        const int count = count_bits(members);
        f->below -= back ? count : 0;
        if ((unsigned)(n - f->below) < (unsigned)count) {
            const int position = region->order[f->pivot + nth_set_bit(members, n - f->below)];
            return key_at(src, region->x + (position & 0xff), region->y + (position >> 8),
                          region->z);
        }
        f->pivot += back ? 0 : CHUNK;
        f->below += back ? 0 : count;
    }
}

/* NaN stays, and is left out of its neighbours' windows. If that leaves two middle values, the
 * median is the pixel's own, brought between them. */
IMF_FN void put_followed(follower *f, const sorted_region *region, imf_src src, imf_dst dst,
                         disc window, bool avx2)
{
    const int x = region->x + f->x, y = region->y + f->y, z = region->z;
    const uint32_t own = key_at(src, x, y, z);
    if (src.type == IMF_F32 && own == NAN_KEY) {
        imf_put(dst, x, y, z, IMF_NAN);
        return;
    }
    uint32_t median = seek(f, (f->numbers - 1) / 2, region, src, window, avx2);
    if (src.type == IMF_F32 && f->numbers % 2 == 0 && own > median)
        median = seek(f, f->numbers / 2, region, src, window, avx2);
    put_key(dst, x, y, z, median);
}

#endif
