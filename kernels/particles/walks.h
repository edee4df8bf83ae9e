/* The measurements that go through an object's runs in order: a thread to each object. The runs
 * must be grouped by object. A GPU thread is many times slower than a core, so it passes over the
 * largest objects, and the host does those with the same functions. */
#ifndef KERNELS_PARTICLES_WALKS_H
#define KERNELS_PARTICLES_WALKS_H

#include "hull.h"
#include "loops.h"

/* Sums over an object's finite values. Skewness and kurtosis cancel heavily, so these are added in
 * ImageJ's raster order. */
typedef struct value_moments {
    double powers[4];              /* the values, their squares, and so on */
    double weighted_x, weighted_y; /* each position times its value */
    double sum_x, sum_y;           /* of the positions; in a float image only */
} value_moments;

/* Sums over the pixels, with x and y counted from the corner of the object's bounds. */
typedef struct second_moments {
    double xx, yy, xy;
} second_moments;

typedef struct object_details {
    value_moments values;
    second_moments spread;
    hull_measures hull;
} object_details;

enum { WALK_SPREAD, WALK_HULL, WALK_LOOPS, WALK_KINDS };

/* The threads in a block of walk_objects on a GPU. */
enum { WALK_THREADS = 128 };

typedef struct walk_plan {
    double pixel_width, pixel_height;
    uint32_t wanted;                 /* a bit for each kind of walk */
    uint32_t most_runs, most_pixels; /* of an object that the kernels take */
    float zero;                      /* the sample that stands for 0 */
    int32_t height;                  /* of each plane of a tall mask */
} walk_plan;

/* `hulls` has two vertices for each run and HULL_EXTRA_VERTICES for each record, and `edges` two
 * elements for each run. */
typedef struct walk_memory {
    const pixel_run *runs;
    shape_sums *shapes;
    object_details *details;
    vertex *hulls;
    boundary_edge *edges;
} walk_memory;

IMF_FN bool is_left_to_host(const shape_sums *shape, walk_plan plan)
{
    return shape->runs > plan.most_runs || shape->pixels > plan.most_pixels;
}

IMF_FN void add_to_moments(value_moments *sums, imf_type type, float value, double x, double y)
{
    if (type == IMF_F32 && !imf_is_finite(value))
        return;
    const double p = value, square = p * p;
    sums->powers[0] += p;
    sums->powers[1] += square;
    sums->powers[2] += p * square;
    sums->powers[3] += square * square;
    sums->weighted_x += x * p;
    sums->weighted_y += y * p;
    if (type == IMF_F32) {
        sums->sum_x += x;
        sums->sum_y += y;
    }
}

#if !IMF_GPU
/* Does for a run what add_to_moments does, two sums at a time. A value that is not finite adds 0,
 * and the sums of positions are exact in any order. */
IMF_FN void add_run_in_pairs(value_moments *sums, imf_src plane, imf_type type, pixel_run run,
                             float zero)
{
    typedef double pair __attribute__((vector_size(2 * sizeof(double))));
    enum { PIECE = 64 };
    plane.type = type;
    pair low = {sums->powers[0], sums->powers[1]}, high = {sums->powers[2], sums->powers[3]};
    pair weighted = {sums->weighted_x, sums->weighted_y}, place = {run.x0, run.y};
    for (int x = run.x0, length = 0; x < run.x1; x += length) {
        length = imf_min(run.x1 - x, PIECE);
        double values[PIECE];
        int finite = 0, offsets = 0;
        for (int i = 0; i < length; i++) {
            const float value = imf_get(plane, x + i, run.y, 0) - zero;
            const bool counts = type != IMF_F32 || imf_is_finite(value);
            values[i] = counts ? value : 0;
            finite += counts;
            offsets += counts ? i : 0;
        }
        if (type == IMF_F32) {
            sums->sum_x += (double)x * finite + offsets;
            sums->sum_y += (double)run.y * finite;
        }
#pragma GCC unroll 2
        for (int i = 0; i < length; i++, place += (pair){1, 0}) {
            const pair p = {values[i], values[i]}, squares = p * p, powers = {p[0], squares[1]};
            low += powers;
            high += powers * squares;
            weighted += place * p;
        }
    }
    const value_moments after = {
        {low[0], low[1], high[0], high[1]}, weighted[0], weighted[1], sums->sum_x, sums->sum_y};
    *sums = after;
}
#endif

IMF_FN value_moments add_run_moments(value_moments sums, const pixel_run *runs, int count,
                                     imf_src image, float zero)
{
    for (int i = 0; i < count; i++) {
        pixel_run run = runs[i];
        const imf_src plane = enter_plane_of_run(image, &run);
#if IMF_GPU
        enum { AHEAD = 8 }; /* loads that are in flight together */
        for (int x = run.x0; x < run.x1; x += AHEAD) {
            float values[AHEAD];
            IMF_UNROLL
            for (int k = 0; k < AHEAD; k++)
                values[k] = imf_get(plane, imf_min(x + k, run.x1 - 1), run.y, 0) - zero;
            IMF_UNROLL
            for (int k = 0; k < AHEAD; k++)
                if (x + k < run.x1)
                    add_to_moments(&sums, image.type, values[k], x + k, run.y);
        }
#else
        if (image.type == IMF_U8)
            add_run_in_pairs(&sums, plane, IMF_U8, run, zero);
        else if (image.type == IMF_U16)
            add_run_in_pairs(&sums, plane, IMF_U16, run, zero);
        else
            add_run_in_pairs(&sums, plane, IMF_F32, run, zero);
#endif
    }
    return sums;
}

IMF_FN value_moments sum_moments(const pixel_run *runs, const shape_sums *shape, imf_src image,
                                 float zero)
{
    const value_moments none = {{0, 0, 0, 0}, 0, 0, 0, 0};
    if (shape->runs == 0)
        return none;
    return add_run_moments(none, runs + first_run_of(shape), (int)shape->runs, image, zero);
}

IMF_FN second_moments sum_spread(const pixel_run *runs, int count, imf_rect bounds)
{
    second_moments sums = {0, 0, 0};
    for (int i = 0; i < count; i++) {
        const double x = runs[i].x0 - bounds.x, y = runs[i].y - bounds.y;
        const double n = runs[i].x1 - runs[i].x0, steps = n * (n - 1) / 2;
        sums.xx += n * x * x + 2 * x * steps + steps * (2 * n - 1) / 3;
        sums.yy += n * y * y;
        sums.xy += (n * x + steps) * y;
    }
    return sums;
}

/* Returns the working space that a walk needs for an object. */
IMF_FN uint64_t bytes_for_walk(const shape_sums *shape, int kind)
{
    const uint64_t ends = 2 * (uint64_t)shape->runs;
    if (kind == WALK_HULL)
        return (ends + HULL_EXTRA_VERTICES) * sizeof(vertex);
    return kind == WALK_LOOPS ? ends * sizeof(boundary_edge) : 0;
}

/* Takes one kind of walk over the object that has `record`. It works in `space`, or if that is NULL
 * in the object's part of `memory`. */
IMF_FN void walk_object(walk_memory memory, walk_plan plan, int record, int kind, void *space)
{
    shape_sums *shape = &memory.shapes[record];
    if (shape->runs == 0 || !(plan.wanted >> kind & 1))
        return;
    const int64_t first = first_run_of(shape);
    const pixel_run *runs = memory.runs + first;
    if (kind == WALK_SPREAD) {
        memory.details[record].spread = sum_spread(runs, (int)shape->runs, bounds_of(shape));
    } else if (kind == WALK_HULL) {
        vertex *hull = space ? (vertex *)space
                             : memory.hulls + 2 * first + (int64_t)HULL_EXTRA_VERTICES * record;
        const int top = top_of_plane(plane_of_row(runs->y, plan.height), plan.height);
        const int length = hull_of_runs(hull, runs, (int)shape->runs, top);
        memory.details[record].hull =
            measure_hull(hull, length, plan.pixel_width, plan.pixel_height);
    } else {
        boundary_edge *edges = space ? (boundary_edge *)space : memory.edges + 2 * first;
        shape->outline = trace_loops(runs, shape->runs, edges);
    }
}

#endif
