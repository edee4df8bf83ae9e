/* Walks over a tile's patches, with a shortlist for each of the centres that can win a pixel.
 *
 * A patch's points lie in a box. Take the centre nearest to the middle of the box as the favourite.
 * Another centre does best against it at the corner that points from the favourite to that centre;
 * if it loses even there, it wins no pixel. In a photograph most patches are left with one centre,
 * and the rest with a few, whatever k is. Only the work changes, never an assignment. */
#ifndef KERNELS_KMEANS_WALK_H
#define KERNELS_KMEANS_WALK_H

#include "patch.h"

typedef struct box {
    point low, high;
} box;

IMF_FN box box_of(const patch_summary *summary, int axes)
{
    box b = {{{0}}, {{0}}};
    FOR_AXES (axis, axes) {
        b.low.at[axis] = summary->low[axis];
        b.high.at[axis] = summary->high[axis];
    }
    return b;
}

IMF_FN float halfway(float low, float high)
{
    return (low + high) * 0.5f;
}

IMF_FN point middle_of(box b)
{
    point middle;
    FOR_AXES (axis, AXES_RGB | AXES_POSITION)
        middle.at[axis] = halfway(b.low.at[axis], b.high.at[axis]);
    return middle;
}

/* The least bid names the favourite, in its low bits. */
IMF_FN int bid_of(imf_src_f32 centers, int cluster, point middle, point_metric metric)
{
    const float distance =
        squared_distance(middle, point_in(centers, cluster, metric.axes), metric);
    return (int)(imf_float_bits(distance) & -(uint32_t)MAX_CLUSTERS) | cluster;
}

typedef struct contest {
    box bounds;
    point favourite;
    float margin; /* more than rounding can change the distances of any point in the box */
} contest;

IMF_FN contest contest_for(box bounds, imf_src_f32 centers, int least_bid, point_metric metric)
{
    const point favourite = point_in(centers, least_bid % MAX_CLUSTERS, metric.axes);
    point reach = {{0}};
    FOR_AXES (axis, metric.axes)
        reach.at[axis] = imf_maxf(bounds.high.at[axis] - favourite.at[axis],
                                  favourite.at[axis] - bounds.low.at[axis]);
    const contest c = {bounds, favourite, fmaf(squared_length(reach, metric), 0x1p-17f, 0x1p-126f)};
    return c;
}

IMF_FN bool can_win(contest c, imf_src_f32 centers, int cluster, point_metric metric)
{
    const point center = point_in(centers, cluster, metric.axes);
    point corner = {{0}};
    FOR_AXES (axis, metric.axes)
        corner.at[axis] =
            center.at[axis] > c.favourite.at[axis] ? c.bounds.high.at[axis] : c.bounds.low.at[axis];
    return squared_distance(corner, center, metric) <=
           squared_distance(corner, c.favourite, metric) + c.margin;
}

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
    int x, y;       /* of the next patch in the tile, in patches */
    int own_length; /* on a GPU, of the shortlist that this lane's squad made */
} walk;

#if IMF_GPU

/* A crew makes the shortlists of several patches at once, with a squad of lanes for each. */
enum { CREW_PATCHES = WARP / SQUAD };

IMF_FN int make_shortlist(uint16_t *shortlist, const patch_summary *summary, imf_src_f32 centers,
                          point_metric metric)
{
    const box bounds = box_of(summary, metric.axes);
    const int seat = LANE % SQUAD;
    const point middle = middle_of(bounds);
    int bid = 0x7fffffff;
    KEEP_LOOP
    for (int cluster = seat; cluster < centers.width; cluster += SQUAD)
        bid = min(bid, bid_of(centers, cluster, middle, metric));
    for (int step = SQUAD / 2; step; step /= 2)
        bid = min(bid, __shfl_xor_sync(~0u, bid, step));

    const contest c = contest_for(bounds, centers, bid, metric);
    int length = 0;
    KEEP_LOOP
    for (int first = 0; first < centers.width; first += SQUAD) {
        const int cluster = first + seat;
        const bool listed = cluster < centers.width && can_win(c, centers, cluster, metric);
        const uint32_t votes = __ballot_sync(~0u, listed) >> (LANE - seat) & (1 << SQUAD) - 1;
        if (listed)
            shortlist[length + __popc(votes & (1 << seat) - 1)] = (uint16_t)cluster;
        length += __popc(votes);
    }
    return length;
}

/* Leaves each squad with the summary and shortlist of its own patch. */
IMF_FN void make_shortlists(walk *w)
{
    const imf_tile tile = w->tile;
    const int place = TEAM_RANK / SQUAD;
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
    w->x = CREW * CREW_PATCHES;
    __syncwarp();
}

IMF_FN bool next_patch(walk *w)
{
    const imf_tile tile = w->tile;
    while (w->x < (CREW + 1) * CREW_PATCHES) {
        const int place = w->x++;
        w->length = __shfl_sync(~0u, w->own_length, place * SQUAD);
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

IMF_FN int make_shortlist(uint16_t *shortlist, const patch_summary *summary, imf_src_f32 centers,
                          point_metric metric)
{
    const box bounds = box_of(summary, metric.axes);
    const point middle = middle_of(bounds);
    int bid = 0x7fffffff;
    for (int cluster = 0; cluster < centers.width; cluster++)
        bid = imf_min(bid, bid_of(centers, cluster, middle, metric));

    const contest c = contest_for(bounds, centers, bid, metric);
    int32_t listed[MAX_CLUSTERS];
    for (int cluster = 0; cluster < centers.width; cluster++)
        listed[cluster] = can_win(c, centers, cluster, metric);
    int length = 0;
    for (int cluster = 0; cluster < centers.width; cluster++) {
        shortlist[length] = (uint16_t)cluster;
        length += listed[cluster];
    }
    return length;
}

IMF_FN bool next_patch(walk *w)
{
    const imf_tile tile = w->tile;
    while (w->y < pieces(tile.y1 - tile.y0, PATCH_SIDE)) {
        w->patch =
            patch_at(tile.x0 + w->x * PATCH_SIDE, tile.y0 + w->y * PATCH_SIDE, w->space.area);
        w->summary = &w->summaries[w->patch.index];
        if (++w->x == pieces(tile.x1 - tile.x0, PATCH_SIDE)) {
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
