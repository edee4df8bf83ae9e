/* Moves the centres of empty clusters to the pixels that are farthest from every other centre.
 * kmeans_find_far_points notes the farthest pixel of each patch, and kmeans_reseed gives out the
 * farthest of those, one centre at a time. */
#include "walk.h"

IMF_FN void note_far_point(far_point *far, const batch *b, int axes)
{
    int farthest = 0; /* distances are never negative, so their bits are in order */
    FOR_LANE (i)
        farthest = imf_max(farthest,
                           b->cluster[i] == NO_CLUSTER ? 0 : (int)imf_float_bits(b->distance[i]));
    const uint32_t bits = warp_max((uint32_t)farthest);
    int last = 0;
    FOR_LANE (i)
        last = imf_max(last, imf_float_bits(b->distance[i]) == bits ? place_of(i) : 0);
    const int place = (int)warp_max((uint32_t)last);
    FOR_LANE (i) {
        if (place_of(i) == place) {
            FOR_AXES (axis, axes)
                far->at[axis] = b->at[axis][i];
            far->distance = b->distance[i];
        }
    }
}

/* `far_points` starts as zeros. */
IMF_TUNED_KERNEL(KMEANS_FIND_FAR_POINTS)
{
    for (walk w = start_walk(tile, summaries, centers, space); next_patch(&w);) {
        batch b;
        assign_patch(&b, &w, image, mask, space.metric.axes);
        note_far_point(&far_points[w.patch.index], &b, space.metric.axes);
    }
}

IMF_FN point position_of_far_point(const far_point *far)
{
    point p;
    FOR_AXES (axis, AXES_RGB | AXES_POSITION)
        p.at[axis] = far->at[axis];
    return p;
}

/* Returns the index of the point that is farthest from every centre, now that the point `newest`
 * (or -1 for none) is a centre too. Returns -1 if every point lies on a centre. */
IMF_FN int farthest_point(far_point *far_points, int count, int newest, point_metric metric)
{
    const point center = position_of_far_point(&far_points[imf_max(newest, 0)]);
    uint64_t best = 0;
    FOR_BLOCK (index, count) {
        far_point *far = &far_points[index];
        if (newest >= 0 && far->distance > 0)
            far->distance = imf_minf(far->distance,
                                     squared_distance(position_of_far_point(far), center, metric));
        const uint64_t key = (uint64_t)imf_float_bits(far->distance) << 32 | (uint32_t)index;
        best = key > best ? key : best;
    }
    best = block_max64(best);
    return best >> 32 ? (int)(uint32_t)best : -1;
}

IMF_TUNED_KERNEL(KMEANS_RESEED)
{
    (void)tile;
    int moved = 0, still_empty = 0, far = -1;
    for (int cluster = 0; cluster < centers.width; cluster++) {
        if (IMF_AT(centers, cluster, 0, 0) != EMPTY_CENTER)
            continue;
        if (still_empty == 0)
            far = farthest_point(far_points, count, far, metric);
        if (far < 0) {
            still_empty++;
            continue;
        }
        moved++;
        FOR_BLOCK (axis, AXES)
            IMF_AT(centers, cluster, axis, 0) = far_points[far].at[axis];
    }
    if (THREAD_INDEX == 0) {
        outcome->moved = moved;
        outcome->still_empty = still_empty;
    }
}
