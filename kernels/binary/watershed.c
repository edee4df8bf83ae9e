/* Makes a terrain of a mask's distance map, for watershed and ultimate-points. */
#include "common/atomics.h"
#include "distance.h"
#include "summits.h"

/* Over pixels: puts the bits of each distance in the place of its square. The background stays all
 * ones, which is a NaN. */
IMF_KERNEL(take_roots, (const int32_t *, pixels), (uint32_t *, map), (uint32_t *, greatest))
{
    const uint32_t distance = imf_float_bits(distance_from_square(map[pixels[x]]));
    map[pixels[x]] = distance;
    raise_to(greatest, distance);
}

IMF_FN float distance_at(const float *distances, int at)
{
    return imf_float_from_bits(imf_max((int32_t)imf_float_bits(distances[at]), 0));
}

/* On a ridge the true distance peaks between the pixels' centres; this estimates how high. */
IMF_FN float peak_height(const float *distances, int at, int width)
{
    const float distance = distances[at];
    float height = distance + 0.5f * ROOT_TWO;
    bool on_ridge = false;
    IMF_UNROLL
    for (int direction = 0; direction < 4; direction++) {
        const float ahead = distance_at(distances, neighbor_of(at, direction, width));
        const float behind = distance_at(distances, neighbor_of(at, opposite(direction), width));
        const bool is_ridge = distance >= imf_maxf(ahead, behind);
        /* Off a ridge this is the lesser of the two, with no branch for the CPU to mispredict. */
        const float lesser = imf_minf(ahead, behind), greater = imf_maxf(ahead, behind);
        const float base = (lesser + imf_maxf(lesser, greater * is_ridge)) / 2;
        height = imf_minf(height, base + (direction % 2 ? ROOT_TWO : 1));
        on_ridge |= is_ridge;
    }
    return on_ridge ? height : distance;
}

/* Over pixels. */
IMF_KERNEL(estimate_heights, (const int32_t *, pixels), (const float *, distances), (int, width),
           (int, height), (float *, heights))
{
    prefetch(distances, pixels, x, width + 2);
    prefetch(heights, pixels, x, 0);
    const int at = pixels[x];
    const bool on_border = is_on_border(at, width, height);
    heights[at] = on_border ? distances[at] : peak_height(distances, at, width);
}

/* Over basins. */
IMF_KERNEL(show_ultimate_points, (const summit_region *, regions), (const float *, distances),
           (imf_dst, dst))
{
    const int at = regions[x].point;
    if (at != 0)
        imf_put(dst, column_of(at, dst.width), row_of(at, dst.width), 0, distances[at]);
}
