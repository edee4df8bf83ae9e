/* Finds the centres that can win a pixel of a patch, from its summary alone.
 *
 * A patch's points lie in a box. The favourite is the centre nearest to the middle of the box.
 * Another centre does best against it at the corner that points from the favourite to that centre;
 * if it loses even there, it wins no pixel. In a photograph most patches are left with one centre,
 * and the rest with a few, whatever k is. Only the work changes, never an assignment. */
#ifndef KERNELS_KMEANS_SHORTLIST_H
#define KERNELS_KMEANS_SHORTLIST_H

#include "batch.h"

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

/* Returns a centre's distance from `middle`, with the cluster's number in the low bits, so that
 * the least key names the nearest centre. */
IMF_FN int distance_key(imf_src_f32 centers, int cluster, point middle, point_metric metric)
{
    const float distance =
        squared_distance(middle, point_in(centers, cluster, metric.axes), metric);
    return (int)(imf_float_bits(distance) & -(uint32_t)MAX_CLUSTERS) | cluster;
}

typedef struct pruning_test {
    box bounds;
    point favourite;
    float margin; /* more than rounding can change the distances of any point in the box */
} pruning_test;

IMF_FN pruning_test pruning_test_for(box bounds, imf_src_f32 centers, int least_key,
                                     point_metric metric)
{
    const point favourite = point_in(centers, least_key % MAX_CLUSTERS, metric.axes);
    point reach = {{0}};
    FOR_AXES (axis, metric.axes)
        reach.at[axis] = imf_maxf(bounds.high.at[axis] - favourite.at[axis],
                                  favourite.at[axis] - bounds.low.at[axis]);
    const pruning_test test = {bounds, favourite,
                               fmaf(squared_length(reach, metric), 0x1p-17f, 0x1p-126f)};
    return test;
}

IMF_FN bool can_win(pruning_test test, imf_src_f32 centers, int cluster, point_metric metric)
{
    const point center = point_in(centers, cluster, metric.axes);
    point corner = {{0}};
    FOR_AXES (axis, metric.axes)
        corner.at[axis] = center.at[axis] > test.favourite.at[axis] ? test.bounds.high.at[axis]
                                                                    : test.bounds.low.at[axis];
    return squared_distance(corner, center, metric) <=
           squared_distance(corner, test.favourite, metric) + test.margin;
}

#if IMF_GPU

/* Returns the length of the shortlist. The lanes of a group take the centres in turn. */
IMF_FN int make_shortlist(uint16_t *shortlist, const patch_summary *summary, imf_src_f32 centers,
                          point_metric metric)
{
    const box bounds = box_of(summary, metric.axes);
    const int lane_in_group = LANE % GROUP_LANES;
    const point middle = middle_of(bounds);
    int key = 0x7fffffff;
    KEEP_LOOP
    for (int cluster = lane_in_group; cluster < centers.width; cluster += GROUP_LANES)
        key = min(key, distance_key(centers, cluster, middle, metric));
    for (int step = GROUP_LANES / 2; step; step /= 2)
        key = min(key, __shfl_xor_sync(~0u, key, step));

    const pruning_test test = pruning_test_for(bounds, centers, key, metric);
    int length = 0;
    KEEP_LOOP
    for (int first = 0; first < centers.width; first += GROUP_LANES) {
        const int cluster = first + lane_in_group;
        const bool listed = cluster < centers.width && can_win(test, centers, cluster, metric);
        const uint32_t votes =
            __ballot_sync(~0u, listed) >> (LANE - lane_in_group) & (1 << GROUP_LANES) - 1;
        if (listed)
            shortlist[length + __popc(votes & (1 << lane_in_group) - 1)] = (uint16_t)cluster;
        length += __popc(votes);
    }
    return length;
}

#else

IMF_FN int make_shortlist(uint16_t *shortlist, const patch_summary *summary, imf_src_f32 centers,
                          point_metric metric)
{
    const box bounds = box_of(summary, metric.axes);
    const point middle = middle_of(bounds);
    int key = 0x7fffffff;
    for (int cluster = 0; cluster < centers.width; cluster++)
        key = imf_min(key, distance_key(centers, cluster, middle, metric));

    const pruning_test test = pruning_test_for(bounds, centers, key, metric);
    int32_t listed[MAX_CLUSTERS];
    for (int cluster = 0; cluster < centers.width; cluster++)
        listed[cluster] = can_win(test, centers, cluster, metric);
    int length = 0;
    for (int cluster = 0; cluster < centers.width; cluster++) {
        shortlist[length] = (uint16_t)cluster;
        length += listed[cluster];
    }
    return length;
}

#endif

#endif
