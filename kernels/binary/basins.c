/* The steps of basins.h, in running order. `basin_of` is 0 outside the terrain. */
#include "basins.h"

#include "common/union_find.h"
#include "terrain.h"

/* Over pixels: links each to the highest of itself and its neighbours, and numbers the peaks. The
 * first in raster order wins a tie, so that the links across a plateau form no circle. */
IMF_KERNEL(link_uphill, (const int32_t *, pixels), (const float *, heights), (int, width),
           (float, tolerance), (uint32_t *, links), (uint32_t *, basin_of), (uint8_t *, flags),
           (uint32_t *, peak_count))
{
    prefetch(heights, pixels, x, width + 2);
    prefetch(links, pixels, x, 0);
    prefetch(basin_of, pixels, x, 0);
    const int at = pixels[x];
    int highest = at;
    float greatest = -IMF_INFINITY;
    IMF_UNROLL
    for (int i = 0; i < 9; i++) {
        const int neighbor = at + (i / 3 - 1) * (width + 2) + i % 3 - 1;
        const float height = heights[neighbor];
        highest = height > greatest ? neighbor : highest;
        greatest = imf_maxf(greatest, height);
    }
    const bool is_steep = heights[at] < greatest - tolerance;
    flags[x] = is_steep ? PIXEL_STEEP : 0;
    links[at] = is_steep ? at : highest;
    if (is_steep)
        basin_of[at] = STEEP_BASIN;
    else if (highest == at)
        basin_of[at] = STEEP_BASIN + 1 + imf_atomic_add(peak_count, 1);
}

/* Halves the path as it goes. Items may undo each other's shortcuts, but every link stays uphill.
 */
IMF_FN uint32_t find_peak(uint32_t *links, uint32_t at)
{
    for (;;) {
        const uint32_t next = load_shared_word(&links[at]);
        const uint32_t beyond = load_shared_word(&links[next]);
        if (beyond == next)
            return next;
        store_shared_word(&links[at], beyond);
        at = beyond;
    }
}

IMF_FN void start_cluster(basin *basins, uint32_t number, float top)
{
    const basin alone = {number, number, IMF_INFINITY, ordered_key(top), 0, 0};
    basins[number] = alone;
}

/* Over pixels: gives each the number of its peak, and makes each basin a cluster. */
IMF_KERNEL(name_basins, (const int32_t *, pixels), (const uint8_t *, flags),
           (const float *, heights), (uint32_t *, links), (uint32_t *, basin_of), (basin *, basins))
{
    prefetch(links, pixels, x, 0);
    prefetch(basin_of, pixels, x, 0);
    if (x == 0)
        start_cluster(basins, STEEP_BASIN, IMF_INFINITY);
    if (flags[x] & PIXEL_STEEP)
        return;
    const uint32_t at = pixels[x], peak = find_peak(links, at);
    if (at == peak)
        start_cluster(basins, basin_of[at], heights[at]);
    else
        basin_of[at] = basin_of[peak];
}

/* Returns the highest pass from a pixel to another cluster, in the form of basin.exit. */
IMF_FN uint64_t highest_pass(const float *heights, const uint32_t *basin_of, const basin *basins,
                             int at, int width)
{
    const uint32_t own = basin_of[at];
    bool meets_another = false;
    IMF_UNROLL
    for (int direction = 0; direction < 8; direction++) {
        const uint32_t number = basin_of[neighbor_of(at, direction, width)];
        meets_another |= (number != own) & (number != 0);
    }
    if (!meets_another)
        return 0;

    const uint32_t own_cluster = basins[own].cluster;
    uint32_t beyond = 0;
    float greatest = -IMF_INFINITY;
    IMF_UNROLL
    for (int direction = 0; direction < 8; direction++) {
        const int neighbor = neighbor_of(at, direction, width);
        const uint32_t cluster = basins[basin_of[neighbor]].cluster;
        const bool wins = (cluster != own_cluster) & (heights[neighbor] > greatest);
        beyond = wins ? cluster : beyond;
        greatest = wins ? heights[neighbor] : greatest;
    }
    if (beyond == 0)
        return 0;
    return (uint64_t)ordered_key(imf_minf(heights[at], greatest)) << 32 | beyond;
}

/* Over pixels. */
IMF_KERNEL(find_exits, (const int32_t *, pixels), (const float *, heights), (int, width),
           (const uint32_t *, basin_of), (basin *, basins), (uint8_t *, flags))
{
    prefetch(heights, pixels, x, 0);
    prefetch(basin_of, pixels, x, width + 2);
    if (flags[x])
        return;
    const int at = pixels[x];
    basin *cluster = &basins[basins[basin_of[at]].cluster];
    const uint64_t pass =
        cluster->is_finished ? 0 : highest_pass(heights, basin_of, basins, at, width);
    if (pass)
        raise_to64(&cluster->exit, pass);
    else
        flags[x] = PIXEL_HAS_NO_EXIT;
}

/* Over basins. `last_merge` becomes `round` if any clusters merge. */
IMF_KERNEL(merge_clusters, (basin *, basins), (float, tolerance), (uint32_t, round),
           (uint32_t *, last_merge))
{
    basin *cluster = &basins[basins[x].cluster];
    const float pass = ordered_value((uint32_t)(cluster->exit >> 32));
    const bool merges = cluster->exit != 0 && pass >= ordered_value(cluster->top) - tolerance;
    if (merges)
        basins[x].spill = imf_minf(basins[x].spill, pass);
    if (cluster != &basins[x])
        return;
    cluster->is_finished = !merges;
    if (merges) {
        unite(forest_of(&basins->parent, sizeof *basins), x, (uint32_t)cluster->exit);
        raise_to(last_merge, round);
    }
}

/* Over basins. A finished cluster may look unfinished after another has merged into it, and is
 * then found to be finished again. */
IMF_KERNEL(rename_clusters, (basin *, basins))
{
    const uint32_t cluster = point_at_root(forest_of(&basins->parent, sizeof *basins), x);
    raise_to(&basins[cluster].top, load_shared_word(&basins[x].top));
    basins[x].cluster = cluster;
    basins[x].exit = 0;
}
