/* Walks over a tile's patches with the shortlist of each, for the passes that assign pixels:
 *
 *     for (walk w = start_walk(...); next_patch(&w);)
 *         assign_patch(&b, &w, ...);
 */
#ifndef KERNELS_KMEANS_WALK_H
#define KERNELS_KMEANS_WALK_H

#include "patch.h"
#include "shortlist.h"

/* next_patch() stops at each patch that has a pixel that counts. */
typedef struct walk {
    patch patch;
    const patch_summary *summary;
    const uint16_t *shortlist; /* ascending */
    int length;

    imf_tile tile;
    const patch_summary *summaries;
    imf_src_f32 centers;
    point_space space;
    int x, y;       /* of the next patch in the tile, in patches; on a GPU, x is its group */
    int own_length; /* on a GPU, of the shortlist that this lane's group made */
} walk;

#if IMF_GPU

/* A warp makes the shortlists of several patches at once, with a group of lanes for each. */
enum { WARP_PATCHES = GPU_WARP_SIZE / GROUP_LANES };

/* The warps take the tile's patches in turn, so that they share the work of a narrow tile. */
IMF_FN int place_of_group(int group)
{
    return group * (BLOCK_PATCHES / WARP_PATCHES) + WARP_INDEX;
}

/* Leaves each group with the summary and shortlist of its own patch. */
IMF_FN void make_shortlists(walk *w)
{
    const imf_tile tile = w->tile;
    const int place = place_of_group(LANE / GROUP_LANES);
    const bool inside = place * PATCH_SIDE < tile.x1 - tile.x0;
    w->summary =
        &w->summaries[patch_at(tile.x0, tile.y0, w->space.area).index + (inside ? place : 0)];
    uint16_t *shortlist = (uint16_t *)tile.scratch + place * w->centers.width;
    point_metric metric = w->space.metric;
    WITH_CONSTANT_AXES(metric.axes,
                       w->own_length = make_shortlist(shortlist, w->summary, w->centers, metric));
    w->shortlist = shortlist;
    if (!inside || w->summary->sums[SLOT_COUNT] == 0)
        w->own_length = 0;
    __syncwarp();
}

IMF_FN bool next_patch(walk *w)
{
    const imf_tile tile = w->tile;
    while (w->x < WARP_PATCHES) {
        const int group = w->x++, place = place_of_group(group);
        w->length = __shfl_sync(~0u, w->own_length, group * GROUP_LANES);
        if (w->length) {
            /* The shuffle hides that y is the same each time. Otherwise the compiler keeps the
             * address of every row in registers, and half as many warps fit. */
            const int y = __shfl_sync(~0u, tile.y0, 0);
            w->patch = patch_at(tile.x0 + place * PATCH_SIDE, y, w->space.area);
            w->summary = &w->summaries[w->patch.index];
            w->shortlist = (const uint16_t *)tile.scratch + place * w->centers.width;
            return true;
        }
    }
    return false;
}

#else

IMF_FN bool next_patch(walk *w)
{
    const imf_tile tile = w->tile;
    while (w->y < divide_up(tile.y1 - tile.y0, PATCH_SIDE)) {
        w->patch =
            patch_at(tile.x0 + w->x * PATCH_SIDE, tile.y0 + w->y * PATCH_SIDE, w->space.area);
        w->summary = &w->summaries[w->patch.index];
        if (++w->x == divide_up(tile.x1 - tile.x0, PATCH_SIDE)) {
            w->x = 0;
            w->y++;
        }
        if (w->summary->sums[SLOT_COUNT] > 0) {
            point_metric metric = w->space.metric;
            w->shortlist = tile.scratch;
            WITH_CONSTANT_AXES(metric.axes, w->length = make_shortlist(tile.scratch, w->summary,
                                                                       w->centers, metric));
            return true;
        }
    }
    return false;
}

#endif

/* The tile's scratch holds the shortlists: see shortlist_bytes. */
IMF_FN walk start_walk(imf_tile tile, const patch_summary *summaries, imf_src_f32 centers,
                       point_space space)
{
    walk w = {{0, 0, 0, 0, 0}, summaries, 0, 0, tile, summaries, centers, space, 0, 0, 0};
#if IMF_GPU
    make_shortlists(&w);
#endif
    return w;
}

IMF_FN bool all_count(const walk *w)
{
    return !w->space.weighted && w->summary->sums[SLOT_COUNT] == BATCH;
}

IMF_FN void offer_shortlist(batch *b, const walk *w, point_metric metric)
{
    offer_center(b, point_in(w->centers, w->shortlist[0], metric.axes), w->shortlist[0], metric,
                 true);
    KEEP_LOOP
    for (int entry = 1; entry < w->length; entry++) {
        const int cluster = w->shortlist[entry];
        offer_center(b, point_in(w->centers, cluster, metric.axes), cluster, metric, false);
    }
}

/* Reads the walk's patch and finds each pixel's cluster. Positions are read if `axes` has them. */
IMF_FN void assign_patch(batch *b, const walk *w, imf_src_u8 image, imf_src_u8 mask, int axes)
{
    point_metric metric = w->space.metric;
    load_patch(b, image, mask, w->patch, w->space, axes, all_count(w));
    WITH_CONSTANT_AXES(metric.axes, offer_shortlist(b, w, metric));
}

#endif
