/* Moves vacant centres to the pixels that are farthest from every other. kmeans_find_strays notes
 * the farthest of each patch; kmeans_plant gives out the farthest of those, one centre at a time.
 */
#include "walk.h"

IMF_FN void note_stray(stray_point *stray, const batch *b, int axes)
{
    int farthest = 0; /* distances are never negative, so their bits are in order */
    FOR_HELD (i)
        farthest = imf_max(farthest,
                           b->cluster[i] == NO_CLUSTER ? 0 : (int)imf_float_bits(b->distance[i]));
    const uint32_t bits = warp_max((uint32_t)farthest);
    int last = 0;
    FOR_HELD (i)
        last = imf_max(last, imf_float_bits(b->distance[i]) == bits ? place_of(i) : 0);
    const int place = (int)warp_max((uint32_t)last);
    FOR_HELD (i) {
        if (place_of(i) == place) {
            FOR_AXES (axis, axes)
                stray->at[axis] = b->at[axis][i];
            stray->distance = b->distance[i];
        }
    }
}

/* `strays` starts as zeros. */
IMF_TUNED_KERNEL(KMEANS_FIND_STRAYS)
{
    for (walk w = start_walk(tile, summaries, centers, space); next_patch(&w);) {
        batch b;
        assign_patch(&b, &w, image, mask, space.metric.axes);
        note_stray(&strays[w.patch.index], &b, space.metric.axes);
    }
}

IMF_FN point place_of_stray(const stray_point *stray)
{
    point p;
    FOR_AXES (axis, AXES_RGB | AXES_POSITION)
        p.at[axis] = stray->at[axis];
    return p;
}

/* The index of the farthest stray once `planted`, if any, is a centre; or -1 if each is on one. */
IMF_FN int farthest_stray(stray_point *strays, int count, int planted, point_metric metric)
{
    const point center = place_of_stray(&strays[imf_max(planted, 0)]);
    uint64_t best = 0;
    FOR_BLOCK (index, count) {
        stray_point *stray = &strays[index];
        if (planted >= 0 && stray->distance > 0)
            stray->distance =
                imf_minf(stray->distance, squared_distance(place_of_stray(stray), center, metric));
        const uint64_t key = (uint64_t)imf_float_bits(stray->distance) << 32 | (uint32_t)index;
        best = key > best ? key : best;
    }
    best = block_max64(best);
    return best >> 32 ? (int)(uint32_t)best : -1;
}

IMF_TUNED_KERNEL(KMEANS_PLANT)
{
    (void)tile;
    int planted = 0, vacant = 0, stray = -1;
    for (int cluster = 0; cluster < centers.width; cluster++) {
        if (IMF_AT(centers, cluster, 0, 0) != VACANT)
            continue;
        if (vacant == 0)
            stray = farthest_stray(strays, count, stray, metric);
        if (stray < 0) {
            vacant++;
            continue;
        }
        planted++;
        FOR_BLOCK (axis, AXES)
            IMF_AT(centers, cluster, axis, 0) = strays[stray].at[axis];
    }
    if (THREAD_INDEX == 0) {
        outcome->planted = planted;
        outcome->vacant = vacant;
    }
}
