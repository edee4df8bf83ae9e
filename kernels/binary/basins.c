/* A kernel for each step of basin_steps.h. */
#include "basin_steps.h"

/* Over pixels. */
IMF_KERNEL(link_uphill, (const int32_t *, pixels), (const float *, heights), (int, width),
           (float, tolerance), (uint32_t *, basin_of), (uint8_t *, flags), (uint32_t *, peak_count))
{
    prefetch(heights, pixels, x, y + 1, width);
    prefetch(basin_of, pixels, x, y, width);
    const int at = listed_pixel(pixels, x, y, width);
    if (imf_is_nan(heights[at])) {
        basin_of[at] = 0;
        flags[y * width + x] = PIXEL_OUTSIDE;
    } else {
        flags[y * width + x] =
            link_pixel(at, uphill_link(at, heights, width, tolerance), basin_of, peak_count);
    }
}

/* Over pixels: links each to one further uphill. Each launch makes long paths many times shorter.
 */
IMF_KERNEL(shorten_links, (const int32_t *, pixels), (int, width), (uint32_t *, basin_of))
{
    enum { MOST_STEPS = 8 };
    uint32_t *own = &basin_of[listed_pixel(pixels, x, y, width)];
    uint32_t link = load_shared_word(own);
    if (!(link & LINK))
        return;
    for (int step = 0; step < MOST_STEPS; step++) {
        const uint32_t next = load_shared_word(&basin_of[link ^ LINK]);
        if (!(next & LINK))
            break;
        link = next;
    }
    store_shared_word(own, link);
}

/* Over basins, from number 0. */
IMF_KERNEL(start_clusters, (basin *, basins))
{
    basins[x] = lone_basin(x);
}

/* Over pixels. */
IMF_KERNEL(name_basins, (const int32_t *, pixels), (const uint8_t *, flags),
           (const float *, heights), (int, width), (uint32_t *, basin_of), (basin *, basins))
{
    prefetch(basin_of, pixels, x, y, width);
    if (!flags[y * width + x])
        name_basin(listed_pixel(pixels, x, y, width), heights, basin_of, basins);
}

/* Over pixels. */
IMF_KERNEL(find_exits, (const int32_t *, pixels), (const float *, heights), (int, width),
           (float, tolerance), (const uint32_t *, basin_of), (basin *, basins), (uint8_t *, flags))
{
    prefetch(heights, pixels, x, y, width);
    prefetch(basin_of, pixels, x, y + 1, width);
    uint8_t *own = &flags[y * width + x];
    if (!*own)
        find_exit(listed_pixel(pixels, x, y, width), heights, width, tolerance, basin_of, basins,
                  own);
}

/* Over basins. `last_merge` becomes `round` if any clusters merge. */
IMF_KERNEL(merge_clusters, (basin *, basins), (float, tolerance), (uint32_t, round),
           (uint32_t *, last_merge))
{
    if (merge_cluster(x, basins, tolerance))
        raise_to(last_merge, round);
}

/* Over basins. */
IMF_KERNEL(rename_clusters, (basin *, basins))
{
    rename_cluster(x, basins);
}
