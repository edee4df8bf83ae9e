/* Makes a terrain of a mask's distance map, for watershed and ultimate-points. */
#include "common/atomics.h"
#include "ridges.h"
#include "summits.h"

/* Over pixels: puts the bits of each distance in the place of its square. The background stays all
 * ones, which is a NaN. */
IMF_KERNEL(take_roots, (const int32_t *, pixels), (int, width), (uint32_t *, map),
           (uint32_t *, greatest))
{
    const int at = listed_pixel(pixels, x, y, width);
    if (map[at] == ~0u)
        return;
    const uint32_t distance = imf_float_bits(distance_from_square(map[at]));
    map[at] = distance;
    raise_to(greatest, distance);
}

/* Over pixels. */
IMF_KERNEL(estimate_heights, (const int32_t *, pixels), (const float *, distances), (int, width),
           (int, height), (float *, heights))
{
    prefetch(distances, pixels, x, y + 1, width);
    prefetch(heights, pixels, x, y, width);
    const int at = listed_pixel(pixels, x, y, width);
    if (imf_is_nan(distances[at]))
        return;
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
