/* The steps of basins.h for one pixel or basin, in running order. Each must be done for all before
 * the next begins. `basin_of` is 0 outside the terrain. */
#ifndef KERNELS_BINARY_BASIN_STEPS_H
#define KERNELS_BINARY_BASIN_STEPS_H

#include "basins.h"
#include "common/union_find.h"
#include "terrain.h"

/* Until name_basin, a word of `basin_of` with this bit is no basin's number but a pixel uphill. */
#define LINK 0x80000000u

/* Returns the word that links a pixel to the highest of itself and its neighbours, unless it is
 * steep or outside. The first in raster order wins a tie, so a plateau's links form no circle. */
IMF_FN uint32_t uphill_link(int at, const float *heights, int width, float tolerance)
{
    int highest = at;
    float greatest = -IMF_INFINITY;
    IMF_UNROLL
    for (int i = 0; i < 9; i++) {
        const int neighbor = at + (i / 3 - 1) * (width + 2) + i % 3 - 1;
        const float height = heights[neighbor];
        highest = height > greatest ? neighbor : highest;
        greatest = imf_maxf(greatest, height);
    }
    const uint32_t link =
        heights[at] < greatest - tolerance ? (uint32_t)STEEP_BASIN : LINK | highest;
    return imf_is_nan(heights[at]) ? 0 : link;
}

/* Stores a pixel's link, or numbers it as a peak, and returns its flags. */
IMF_FN uint8_t link_pixel(int at, uint32_t link, uint32_t *basin_of, uint32_t *peak_count)
{
    basin_of[at] = link == (LINK | at) ? STEEP_BASIN + 1 + imf_atomic_add(peak_count, 1) : link;
    return link == STEEP_BASIN ? PIXEL_STEEP : 0;
}

/* Returns a basin as a cluster of its own. Number 0 stands for what is outside. */
IMF_FN basin lone_basin(uint32_t number)
{
    const uint32_t top = number == STEEP_BASIN ? ordered_key(IMF_INFINITY) : 0;
    const basin alone = {number, number, IMF_INFINITY, top, 0, 0};
    return alone;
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

/* For a pixel that is not steep. */
IMF_FN void name_basin(int at, const float *heights, uint32_t *basin_of, basin *basins)
{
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

/* For a pixel that has no flags. This begins a round. No pass is higher than its pixel, so most
 * pixels cannot better the exit found so far, and some are too low for any cluster to merge by. */
IMF_FN void find_exit(int at, const float *heights, int width, float tolerance,
                      const uint32_t *basin_of, basin *basins, uint8_t *flags)
{
    basin *cluster = &basins[basins[basin_of[at]].cluster];
    const bool may_merge =
        !cluster->is_finished & (heights[at] >= ordered_value(cluster->top) - tolerance);
    if (may_merge & (ordered_key(heights[at]) <= load_shared_word64(&cluster->exit) >> 32))
        return;
    const uint64_t pass = may_merge ? highest_pass(heights, basin_of, basins, at, width) : 0;
    if (pass)
        raise_to64(&cluster->exit, pass);
    else
        *flags = PIXEL_HAS_NO_EXIT;
}

/* Returns whether the basin names a cluster that merges. */
IMF_FN bool merge_cluster(uint32_t number, basin *basins, float tolerance)
{
    basin *own = &basins[number], *cluster = &basins[own->cluster];
    const float pass = ordered_value((uint32_t)(cluster->exit >> 32));
    const bool merges = cluster->exit != 0 && pass >= ordered_value(cluster->top) - tolerance;
    if (merges)
        own->spill = imf_minf(own->spill, pass);
    if (cluster != own)
        return false;
    cluster->is_finished = !merges;
    if (merges)
        unite(forest_of(&basins->parent, sizeof *basins), number, (uint32_t)cluster->exit);
    return merges;
}

/* This ends a round. A finished cluster may look unfinished after another has merged into it, and
 * is then found to be finished again. */
IMF_FN void rename_cluster(uint32_t number, basin *basins)
{
    const uint32_t cluster = point_at_root(forest_of(&basins->parent, sizeof *basins), number);
    raise_to(&basins[cluster].top, load_shared_word(&basins[number].top));
    basins[number].cluster = cluster;
    basins[number].exit = 0;
}

#endif
