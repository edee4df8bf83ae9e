/* The steps of basins.h, in running order. `basin_of` is 0 outside the terrain. */
#include "basins.h"

#include "common/union_find.h"
#include "terrain.h"

/* Until name_basins, a word of `basin_of` with this bit is no basin's number but a pixel uphill. */
#define LINK 0x80000000u

/* Over pixels: links each to the highest of its neighbours, and numbers the peaks. The first in
 * raster order wins a tie, so that the links across a plateau form no circle. */
IMF_KERNEL(link_uphill, (const int32_t *, pixels), (const float *, heights), (int, width),
           (float, tolerance), (uint32_t *, basin_of), (uint8_t *, flags), (uint32_t *, peak_count))
{
    prefetch(heights, pixels, x, width + 2);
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
    if (highest == at)
        basin_of[at] = STEEP_BASIN + 1 + imf_atomic_add(peak_count, 1);
    else
        basin_of[at] = is_steep ? (uint32_t)STEEP_BASIN : LINK | highest;
}

/* Returns the number at the end of a pixel's links. Past the first few it shortens the path as it
 * goes, which keeps a long slope from costing its length squared. */
IMF_FN uint32_t follow_links(uint32_t *basin_of, uint32_t word)
{
    enum { SHORT_PATH = 8 };
    for (int step = 0; step < SHORT_PATH && word & LINK; step++)
        word = load_shared_word(&basin_of[word ^ LINK]);
    while (word & LINK) {
        uint32_t *link = &basin_of[word ^ LINK];
        const uint32_t next = load_shared_word(link);
        if (!(next & LINK))
            return next;
        word = load_shared_word(&basin_of[next ^ LINK]);
        replace_shared_word(link, next, word);
    }
    return word;
}

/* Over basins: makes each a cluster. */
IMF_KERNEL(start_clusters, (basin *, basins))
{
    const uint32_t top = x == STEEP_BASIN ? ordered_key(IMF_INFINITY) : 0;
    const basin alone = {(uint32_t)x, (uint32_t)x, IMF_INFINITY, top, 0, 0};
    basins[x] = alone;
}

/* Over pixels. */
IMF_KERNEL(name_basins, (const int32_t *, pixels), (const uint8_t *, flags),
           (const float *, heights), (uint32_t *, basin_of), (basin *, basins))
{
    prefetch(basin_of, pixels, x, 0);
    if (flags[x] & PIXEL_STEEP)
        return;
    const int at = pixels[x];
    const uint32_t word = load_shared_word(&basin_of[at]);
    /* A pixel with a number is its basin's peak, unless another item has shortened its link. */
    if (word & LINK)
        store_shared_word(&basin_of[at], follow_links(basin_of, word));
    else
        raise_to(&basins[word].top, ordered_key(heights[at]));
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
