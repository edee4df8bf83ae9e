/* The restarts. kmeans_snap rounds the sample to a grid. kmeans_search gives each restart a block,
 * which seeds its centres by greedy k-means++ and takes Lloyd's steps until the error settles.
 * kmeans_choose turns the best restart's centres back into points. */
#include "batch.h"
#include "random.h"

/* The sample is snapped to a grid of whole numbers, on which plain distance is the weighted one
 * and sums of MAX_SAMPLE points fit a word. */
enum { GRID_LEVELS = 65535 };

/* A restart ends when its error falls by less than this fraction. */
#define SEARCH_TOLERANCE 3e-4f

IMF_TUNED_KERNEL(KMEANS_SNAP)
{
    (void)tile;
    double low[AXES] = {0}, axis_scale[AXES] = {0}, longest = 0;
    FOR_AXES (axis, metric.axes) {
        uint32_t least = 0, greatest = 0;
        FOR_BLOCK (i, sample.width) {
            const uint32_t key = ordered_key(IMF_AT(sample, i, axis, 0));
            least = ~key > least ? ~key : least;
            greatest = key > greatest ? key : greatest;
        }
        low[axis] = ordered_value(~(uint32_t)block_max64(least));
        axis_scale[axis] = axis < COLOR_AXES ? 1 : sqrtf(metric.position_weight);
        const double side =
            (ordered_value((uint32_t)block_max64(greatest)) - low[axis]) * axis_scale[axis];
        longest = side > longest ? side : longest;
    }
    FOR_AXES (axis, AXES_RGB | AXES_POSITION) {
        const double levels = longest > 0 ? GRID_LEVELS * axis_scale[axis] / longest : 0;
        FOR_BLOCK (i, has_axis(metric.axes, axis) ? sample.width : 0) {
            float *v = &IMF_AT(sample, i, axis, 0);
            *v = (float)(int)((*v - low[axis]) * levels + 0.5);
        }
        if (THREAD_INDEX == 0) {
            grid->low[axis] = low[axis];
            grid->step[axis] = levels > 0 ? 1 / levels : 0;
        }
    }
}

typedef struct restart {
    imf_src_f32 sample;
    point_metric metric;
    int k, batches;
    uint64_t seed;
    /* For each point: its distance to the nearest centre while seeding, and then its cluster. */
    float *per_point;

    /* The threads of the block share the rest. */
    point *centers;
    uint32_t (*sums)[SLOT_COUNT + 1];
    float (*errors)[MAX_BATCHES]; /* of each batch, for each trial; then those that hold */
    float *trial_errors;
    int *trial_points;
} restart;

#define FOR_BATCHES(index, r)                                                                      \
    for (int index = WARP_INDEX; index < (r)->batches; index += BLOCK_WARPS) /* NOLINT */

IMF_FN void load_batch(batch *b, const restart *r, int index)
{
    FOR_AXES (axis, r->metric.axes) {
        const float *row = &IMF_AT(r->sample, index * BATCH, axis, 0);
        FOR_LANE (i)
            b->at[axis][i] = IMF_LOAD_(&row[place_of(i)]);
    }
}

IMF_FN float total_error(const restart *r, const float *errors)
{
    float total = 0;
    for (int index = 0; index < r->batches; index++)
        total += errors[index];
    return total;
}

/* Returns the first of `count` weights at which their running sum passes `*target`, which is left
 * as the part that falls within it. Rounding may carry it past the end: then it returns the last
 * weight that is not 0. */
IMF_FN int find_weight(const float *weights, int count, float *target)
{
    int found = 0;
    float left = *target;
    for (int index = 0; index < count; index++) {
        if (left >= 0 && weights[index] > 0) {
            found = index;
            *target = left;
        }
        left -= weights[index];
    }
    return found;
}

/* Draws a point, with a chance in proportion to its squared distance. */
IMF_FN int draw_far_point(const restart *r, float fraction)
{
    const float *errors = r->errors[MAX_TRIALS];
    float target = fraction * total_error(r, errors);
    const int first = find_weight(errors, r->batches, &target) * BATCH;
    return first + find_weight(r->per_point + first, BATCH, &target);
}

/* Returns the error of a batch if `center` joined the others. */
IMF_FN float try_center(batch *b, const restart *r, int index, point center)
{
    FOR_LANE (i)
        b->distance[i] =
            imf_minf(r->per_point[index * BATCH + place_of(i)],
                     squared_distance(lane_point(b, i, r->metric.axes), center, r->metric));
    return warp_total(b->distance);
}

IMF_FN void adopt_center(const restart *r, int cluster, int chosen)
{
    const point center = point_in(r->sample, chosen, r->metric.axes);
    if (THREAD_INDEX == 0)
        r->centers[cluster] = center;
    FOR_BATCHES (index, r) {
        batch b;
        load_batch(&b, r, index);
        const float error = try_center(&b, r, index, center);
        FOR_LANE (i)
            r->per_point[index * BATCH + place_of(i)] = b.distance[i];
        if (LANE == 0)
            r->errors[MAX_TRIALS][index] = error;
    }
    block_sync();
}

/* Draws a few points as k-means++ does, and returns the one that lowers the error most. */
IMF_FN int choose_center(const restart *r, int cluster, int trials)
{
    FOR_BLOCK (trial, trials)
        r->trial_points[trial] =
            draw_far_point(r, random_fraction_at(r->seed, cluster * MAX_TRIALS + trial));
    block_sync();
    FOR_BATCHES (index, r) {
        batch b;
        load_batch(&b, r, index);
        KEEP_LOOP
        for (int trial = 0; trial < trials; trial++) {
            const point center = point_in(r->sample, r->trial_points[trial], r->metric.axes);
            const float error = try_center(&b, r, index, center);
            if (LANE == 0)
                r->errors[trial][index] = error;
        }
    }
    block_sync();
    FOR_BLOCK (trial, trials)
        r->trial_errors[trial] = total_error(r, r->errors[trial]);
    block_sync();
    int best = 0;
    for (int trial = 1; trial < trials; trial++)
        best = r->trial_errors[trial] < r->trial_errors[best] ? trial : best;
    return r->trial_points[best];
}

IMF_FN void seed_centers(const restart *r)
{
    int trials = 2; /* and one more for each factor of 3 in k */
    for (int power = 3; power <= r->k; power *= 3)
        trials++;
    FOR_BLOCK (i, r->sample.width)
        r->per_point[i] = IMF_INFINITY;
    block_sync();
    const int first = (int)(random_at(r->seed, 0) % (uint32_t)r->sample.width);
    for (int cluster = 0; cluster < r->k; cluster++)
        adopt_center(r, cluster, cluster ? choose_center(r, cluster, trials) : first);
}

IMF_FN void add_point(const restart *r, int cluster, point p, int sign)
{
    FOR_AXES (axis, r->metric.axes)
        shared_add(&r->sums[cluster][axis], (uint32_t)(sign * (int)p.at[axis]));
    shared_add(&r->sums[cluster][SLOT_COUNT], (uint32_t)sign);
}

/* Few points change their cluster in a step, so only those touch the sums. */
IMF_FN void move_points(const restart *r, const batch *b, int index)
{
    float *clusters = r->per_point + index * BATCH;
    UNROLL_ON_GPU
    for (int first = 0; first < PER_LANE; first += PARTS) {
        uint32_t changed = 0;
        for (int part = 0; part < PARTS; part++)
            changed |= (uint32_t)(b->cluster[first + part] != (int)clusters[place_of(first + part)])
                       << part;
        for (; changed; changed &= changed - 1) {
            const int i = first + lowest_part(changed), old = (int)clusters[place_of(i)];
            const point p = lane_point(b, i, r->metric.axes);
            if (old != NO_CLUSTER)
                add_point(r, old, p, -1);
            add_point(r, b->cluster[i], p, 1);
            clusters[place_of(i)] = (float)b->cluster[i];
        }
    }
}

/* Returns the error before the centres moved. */
IMF_FN float take_step(const restart *r)
{
    FOR_BATCHES (index, r) {
        batch b;
        load_batch(&b, r, index);
        offer_center(&b, r->centers[0], 0, r->metric, true);
        KEEP_LOOP
        for (int cluster = 1; cluster < r->k; cluster++)
            offer_center(&b, r->centers[cluster], cluster, r->metric, false);
        move_points(r, &b, index);
        const float error = warp_total(b.distance);
        if (LANE == 0)
            r->errors[0][index] = error;
    }
    block_sync();
    FOR_BLOCK (cluster, r->k) {
        const uint32_t *sums = r->sums[cluster];
        FOR_AXES (axis, sums[SLOT_COUNT] ? r->metric.axes : 0)
            r->centers[cluster].at[axis] = (float)sums[axis] / (float)sums[SLOT_COUNT];
    }
    const float error = total_error(r, r->errors[0]);
    block_sync();
    return error;
}

IMF_FN float run_restart(restart r, int steps)
{
    seed_centers(&r);
    block_sync(); /* the sums take the place of the errors */
    FOR_BLOCK (i, r.sample.width)
        r.per_point[i] = NO_CLUSTER;
    FOR_BLOCK (cluster, r.k)
        for (int slot = 0; slot <= SLOT_COUNT; slot++)
            r.sums[cluster][slot] = 0;
    block_sync();
    float error = IMF_INFINITY;
    for (int step = 0; step < steps; step++) {
        const float before = error;
        error = take_step(&r);
        if (before - error <= SEARCH_TOLERANCE * error)
            break;
    }
    return error;
}

IMF_TUNED_KERNEL(KMEANS_SEARCH)
{
    BLOCK_SHARED float trial_errors[MAX_TRIALS];
    BLOCK_SHARED int trial_points[MAX_TRIALS];
    restart r;
    r.sample = sample;
    r.metric.axes = axes;
    r.metric.position_weight = 1;
    r.k = found.width;
    r.batches = sample.width / BATCH;
    r.centers = (point *)tile.scratch;
    r.errors = (float(*)[MAX_BATCHES])(r.centers + r.k);
    r.sums = (uint32_t(*)[SLOT_COUNT + 1])(r.errors + 1);
    r.trial_errors = trial_errors;
    r.trial_points = trial_points;
    r.seed = random_at(seed, tile.z);
    r.per_point = IMF_ROW(work, tile.z, 0);
    float error;
    WITH_CONSTANT_AXES(r.metric.axes, error = run_restart(r, steps));
    FOR_BLOCK (cluster, r.k)
        for (int axis = 0; axis < AXES; axis++)
            IMF_AT(found, cluster, axis, tile.z) = r.centers[cluster].at[axis];
    if (THREAD_INDEX == 0)
        errors[tile.z] = error;
}

/* An item is an element of `centers`, which get the restart with the least error. */
IMF_KERNEL(kmeans_choose, (imf_src_f32, found), (const float *, errors),
           (const sample_grid *, grid), (imf_dst_f32, centers))
{
    int best = 0;
    for (int number = 1; number < found.depth; number++)
        best = errors[number] < errors[best] ? number : best;
    IMF_AT(centers, x, y, 0) = (float)(grid->low[y] + IMF_AT(found, x, y, best) * grid->step[y]);
}
