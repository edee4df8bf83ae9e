/* A warp works on a batch of points: it finds the nearest centre to each, and sums the points of
 * a cluster. */
#ifndef KERNELS_KMEANS_BATCH_H
#define KERNELS_KMEANS_BATCH_H

#include "lanes.h"

enum { NO_CLUSTER = -1 };

typedef struct point {
    float at[AXES];
} point;

/* Weighted points have no position, and keep their weights in its place. An array of their own
 * would take registers enough to slow every GPU pass. */
enum { AXIS_WEIGHT = AXIS_Y };

/* A pixel that does not count has NaN for its colours, and so is near no centre. */
typedef struct batch {
    float at[AXES][PER_LANE];
    float distance[PER_LANE]; /* squared, to the nearest centre so far */
    int32_t cluster[PER_LANE];
    bool weighted;
} batch;

/* The differences are squared one by one. Expanding the square would save work, but could not
 * tell 65534 from 65535. */
IMF_FN float squared_length(point offset, point_metric metric)
{
    const float *v = offset.at;
    float length = v[0] * v[0];
    if (has_three_colors(metric.axes))
        length = fmaf(v[2], v[2], fmaf(v[1], v[1], length));
    if (has_axis(metric.axes, AXIS_X))
        length =
            fmaf(metric.position_weight, fmaf(v[AXIS_Y], v[AXIS_Y], v[AXIS_X] * v[AXIS_X]), length);
    return length;
}

IMF_FN float squared_distance(point from, point to, point_metric metric)
{
    point offset = {{0}};
    FOR_AXES (axis, metric.axes)
        offset.at[axis] = from.at[axis] - to.at[axis];
    return squared_length(offset, metric);
}

/* Reads a point from planes that have a row for each axis. */
IMF_FN point point_in(imf_src_f32 points, int column, int axes)
{
    point p = {{0}};
    FOR_AXES (axis, axes)
        p.at[axis] = IMF_LOAD_(&IMF_AT(points, column, axis, 0));
    return p;
}

IMF_FN point lane_point(const batch *b, int i, int axes)
{
    point p = {{0}};
    FOR_AXES (axis, axes)
        p.at[axis] = b->at[axis][i];
    return p;
}

/* Runs a statement in which the variable `axes` is a constant, so that the tests of it fold away.
 */
#define WITH_CONSTANT_AXES(axes, statement)                                                        \
    do {                                                                                           \
        AXES_CASE_(axes, AXES_RGB, statement)                                                      \
        AXES_CASE_(axes, AXES_RGB | AXES_POSITION, statement)                                      \
        AXES_CASE_(axes, AXES_GRAY, statement)                                                     \
        (axes) = AXES_GRAY | AXES_POSITION;                                                        \
        statement;                                                                                 \
    } while (0)
#define AXES_CASE_(axes, constant, statement)                                                      \
    if ((axes) == (constant)) {                                                                    \
        (axes) = (constant);                                                                       \
        statement;                                                                                 \
        break;                                                                                     \
    }

/* Gives `cluster` the points that are nearer to its centre than to any offered since the `first`.
 * Clusters must be offered in ascending order. */
IMF_FN void offer_center(batch *b, point center, int cluster, point_metric metric, bool first)
{
    FOR_LANE (i) {
        const float distance = squared_distance(lane_point(b, i, metric.axes), center, metric);
        const float least = first ? IMF_INFINITY : b->distance[i];
        const int owner = first ? NO_CLUSTER : b->cluster[i];
        const bool nearer = distance < least;
        /* On the CPU a plain choice becomes a masked store, which is slow. */
        b->cluster[i] =
            IMF_GPU ? nearer ? cluster : owner : imf_max(owner, nearer ? cluster : NO_CLUSTER);
        b->distance[i] = nearer ? distance : least;
    }
}

IMF_FN bool has_members(const batch *b, int cluster)
{
    int found = 0;
    FOR_LANE (i)
        found |= b->cluster[i] == cluster;
    return warp_any(found);
}

/* A warp divides into groups for work that needs fewer threads. */
enum { GROUP_LANES = IMF_GPU ? SLOTS : 1 };

/* SLOTS sums. On a GPU each lane of a group has one. */
typedef struct slot_sums {
    float held[IMF_GPU ? 1 : SLOTS];
} slot_sums;

/* NOLINTNEXTLINE(bugprone-macro-parentheses) */
#define FOR_SLOTS(slot)     for (int slot = LANE % GROUP_LANES; slot <= SLOT_ERROR; slot += GROUP_LANES)
#define SLOT_OF(sums, slot) ((sums).held[IMF_GPU ? 0 : (slot)])

/* Does what warp_fold does, for each slot. */
IMF_FN slot_sums fold_slots(float parts[SLOTS][PARTS], int axes __attribute__((unused)))
{
    slot_sums sums;
#if IMF_GPU
    /* A lane keeps half its slots at each exchange and hands over the rest: 10 shuffles, not 40. */
    IMF_UNROLL
    for (int round = 0; round < 3; round++) {
        const int step = GPU_WARP_SIZE / 2 >> round, kept = SLOTS / 2 >> round;
        const bool upper = LANE & step;
        IMF_UNROLL
        for (int slot = 0; slot < kept; slot++) {
            const float low = parts[slot][0], high = parts[slot + kept][0];
            parts[slot][0] = (upper ? high : low) + __shfl_xor_sync(~0u, upper ? low : high, step);
        }
    }
    parts[0][0] += __shfl_xor_sync(~0u, parts[0][0], 2);
    parts[0][0] += __shfl_xor_sync(~0u, parts[0][0], 1);
    sums.held[0] = __shfl_sync(~0u, parts[0][0], LANE * (GPU_WARP_SIZE / SLOTS));
#else
    sums = (slot_sums){0};
    IMF_UNROLL
    for (int slot = 0; slot <= SLOT_ERROR; slot++)
        sums.held[slot] = slot >= AXES || has_axis(axes, slot) ? warp_fold(parts[slot]) : 0;
#endif
    return sums;
}

/* Returns `v` or 0. On the CPU a plain choice becomes a blend, which is slower. */
IMF_FN float only_if(bool wanted, float v)
{
    return IMF_GPU ? wanted ? v : 0 : imf_float_from_bits(imf_float_bits(v) & -(uint32_t)wanted);
}

IMF_FN slot_sums sum_on_axes(const batch *b, int cluster, point origin, int axes, bool weighted)
{
    float parts[SLOTS][PARTS];
    for (int part = 0; part < PARTS; part++) {
        float sums[SLOTS] = {0};
        IMF_UNROLL
        for (int row = 0; row < BATCH / GPU_WARP_SIZE; row++) {
            const int i = row * PARTS + part;
            const bool member = b->cluster[i] == cluster;
            /* A GPU predicates bare additions, which is cheaper than adding zeros. */
            if (IMF_GPU && !member && !weighted)
                continue;
            const float weight = weighted ? b->at[AXIS_WEIGHT][i] : 1;
            FOR_AXES (axis, axes)
                sums[axis] += only_if(member, (b->at[axis][i] - origin.at[axis]) * weight);
            sums[SLOT_COUNT] += only_if(member, weight);
            sums[SLOT_ERROR] += only_if(member, b->distance[i] * weight);
        }
        IMF_UNROLL
        for (int slot = 0; slot < SLOTS; slot++)
            parts[slot][part] = sums[slot];
    }
    return fold_slots(parts, axes);
}

/* Sums over a cluster's points: their offsets from `origin` on `axes`, and the other slots. Those
 * of 8-bit and 16-bit colours stay below 2^24, and so are exact. */
IMF_FN slot_sums sum_members(const batch *b, int cluster, point origin, int axes)
{
    if (b->weighted)
        return sum_on_axes(b, cluster, origin, AXES_RGB, true);
    slot_sums sums;
    WITH_CONSTANT_AXES(axes, sums = sum_on_axes(b, cluster, origin, axes, false));
    return sums;
}

#endif
