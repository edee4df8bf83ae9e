#include "plain_volumes.h"

#include <math.h>
#include <stdlib.h>

enum { UNIT = 4096, STEPS = 27, NONE = -1 };
static const int64_t FAR = (int64_t)1 << 62;

/* A volume whose voxels are numbered in raster order. */
typedef struct grid {
    int size[3], count;
    int64_t weights[3];
    double shortest_side;
    int64_t *is_set;
} grid;

static int64_t *new_values(const grid *g)
{
    int64_t *values = calloc(g->count, sizeof *values);
    ck_assert_ptr_nonnull(values);
    return values;
}

static int coordinate(const grid *g, int voxel, int axis)
{
    const int below[3] = {1, g->size[0], g->size[0] * g->size[1]};
    return voxel / below[axis] % g->size[axis];
}

static grid grid_of(const memory_image *mask, float set)
{
    const imf_image *shape = shape_of(mask);
    const double sides[3] = {shape->pixel_width, shape->pixel_height, imf_pixel_depth(shape)};
    grid g = {.size = {shape->width, shape->height, shape->depth},
              .count = shape->width * shape->height * shape->depth,
              .shortest_side = fmin(sides[0], fmin(sides[1], sides[2]))};
    for (int axis = 0; axis < 3; axis++)
        g.weights[axis] = llround(pow(sides[axis] / g.shortest_side, 2) * UNIT * UNIT);
    g.is_set = new_values(&g);
    for (int i = 0; i < g.count; i++)
        g.is_set[i] = sample_at(mask, coordinate(&g, i, 0), coordinate(&g, i, 1),
                                coordinate(&g, i, 2)) == set;
    return g;
}

static void put_voxel(memory_image *out, const grid *g, int i, double value)
{
    set_sample(out, coordinate(g, i, 0), coordinate(g, i, 1), coordinate(g, i, 2), (float)value);
}

static memory_image *volume_of(const grid *g, imf_type type)
{
    return new_volume(type, g->size[0], g->size[1], g->size[2]);
}

static int offset_of(int step, int axis)
{
    const int below[3] = {1, 3, 9};
    return step / below[axis] % 3 - 1;
}

/* Returns the set voxel that a step leads to, or NONE. */
static int neighbor(const grid *g, int voxel, int step)
{
    int found = 0;
    for (int axis = 2; axis >= 0; axis--) {
        const int at = coordinate(g, voxel, axis) + offset_of(step, axis);
        if (at < 0 || at >= g->size[axis])
            return NONE;
        found = found * g->size[axis] + at;
    }
    return found != voxel && g->is_set[found] ? found : NONE;
}

/* Returns a number for each set voxel's component, from 1 in raster order. */
static int64_t *components(const grid *g, int connectivity)
{
    int64_t *labels = new_values(g), *stack = new_values(g);
    for (int first = 0, count = 0; first < g->count; first++) {
        if (!g->is_set[first] || labels[first])
            continue;
        labels[first] = ++count;
        stack[0] = first;
        for (int size = 1; size > 0;) {
            const int voxel = (int)stack[--size];
            for (int step = 0; step < STEPS; step++) {
                const int axes =
                    abs(offset_of(step, 0)) + abs(offset_of(step, 1)) + abs(offset_of(step, 2));
                const int next = neighbor(g, voxel, step);
                if (next == NONE || labels[next] || (connectivity == 6 && axes > 1))
                    continue;
                labels[next] = count;
                stack[size++] = next;
            }
        }
    }
    free(stack);
    return labels;
}

memory_image *plain_labels_3d(const memory_image *mask, int connectivity)
{
    const grid g = grid_of(mask, 255);
    int64_t *labels = components(&g, connectivity);
    memory_image *out = volume_of(&g, IMF_U16);
    for (int i = 0; i < g.count; i++)
        put_voxel(out, &g, i, (double)labels[i]);
    free(labels);
    free(g.is_set);
    return out;
}

memory_image *plain_fill_holes_3d(const memory_image *mask)
{
    const grid g = grid_of(mask, 0);
    int64_t *labels = components(&g, 6), *is_open = new_values(&g);
    for (int i = 0; i < g.count; i++)
        for (int axis = 0; labels[i] && axis < (g.size[2] > 1 ? 3 : 2); axis++)
            if (coordinate(&g, i, axis) == 0 || coordinate(&g, i, axis) == g.size[axis] - 1)
                is_open[labels[i] - 1] = true;
    memory_image *out = volume_of(&g, IMF_U8);
    for (int i = 0; i < g.count; i++)
        put_voxel(out, &g, i, labels[i] && is_open[labels[i] - 1] ? 0 : 255);
    free(labels);
    free(is_open);
    free(g.is_set);
    return out;
}

static int64_t *squared_distances(const grid *g)
{
    int64_t *squares = new_values(g);
    for (int i = 0; i < g->count; i++)
        squares[i] = g->is_set[i] ? FAR : 0;
    for (int axis = 0, apart = 1; axis < 3; apart *= g->size[axis++]) {
        int64_t *before = squares;
        squares = new_values(g);
        for (int i = 0; i < g->count; i++) {
            const int at = coordinate(g, i, axis);
            squares[i] = FAR;
            for (int d = -at; d < g->size[axis] - at; d++) {
                const int64_t square = before[i + d * apart] + g->weights[axis] * d * d;
                squares[i] = square < squares[i] ? square : squares[i];
            }
        }
        free(before);
    }
    return squares;
}

memory_image *plain_distance_map_3d(const memory_image *mask)
{
    const grid g = grid_of(mask, 255);
    int64_t *squares = squared_distances(&g);
    memory_image *out = volume_of(&g, IMF_F32);
    for (int i = 0; i < g.count; i++)
        put_voxel(out, &g, i,
                  squares[i] == FAR ? INFINITY : sqrt((double)squares[i]) / UNIT * g.shortest_side);
    free(squares);
    free(g.is_set);
    return out;
}

static int64_t whole_root(int64_t square)
{
    return (int64_t)sqrtl((long double)square);
}

static int64_t step_length(const grid *g, int step)
{
    int64_t square = 0;
    for (int axis = 0; axis < 3; axis++)
        square += g->weights[axis] * abs(offset_of(step, axis));
    return whole_root(square);
}

static int64_t *relief_of(const grid *g, double tolerance)
{
    int64_t *heights = squared_distances(g), *relief = new_values(g);
    for (int i = 0; i < g->count; i++) {
        heights[i] = whole_root(heights[i]);
        relief[i] = heights[i] - llround(tolerance * UNIT);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < g->count; i++) {
            for (int step = 0; step < STEPS && g->is_set[i] && relief[i] < heights[i]; step++) {
                const int next = neighbor(g, i, step);
                if (next == NONE || relief[next] <= relief[i])
                    continue;
                relief[i] = relief[next] < heights[i] ? relief[next] : heights[i];
                changed = true;
            }
        }
    }
    free(heights);
    return relief;
}

/* Returns the steepest neighbour, or the voxel itself. */
static int up_the_slope(const grid *g, const int64_t *relief, int voxel)
{
    int best = voxel;
    int64_t run = 1;
    for (int step = 0; step < STEPS; step++) {
        const int next = neighbor(g, voxel, step);
        if (next != NONE && (relief[next] - relief[voxel]) * run >
                                (relief[best] - relief[voxel]) * step_length(g, step)) {
            best = next;
            run = step_length(g, step);
        }
    }
    return best;
}

/* Points a voxel of a plateau at its first best neighbour. Returns whether its way got shorter. */
static bool across_the_plateau(const grid *g, const int64_t *relief, int64_t *ways,
                               int64_t *pointers, int voxel)
{
    const int64_t before = ways[voxel];
    ways[voxel] = FAR;
    for (int step = 0; step < STEPS; step++) {
        const int next = neighbor(g, voxel, step);
        if (next != NONE && relief[next] == relief[voxel] &&
            ways[next] + step_length(g, step) < ways[voxel]) {
            ways[voxel] = ways[next] + step_length(g, step);
            pointers[voxel] = next;
        }
    }
    return ways[voxel] < before;
}

static int64_t *pointers_of(const grid *g, double tolerance)
{
    int64_t *relief = relief_of(g, tolerance), *ways = new_values(g), *pointers = new_values(g);
    for (int i = 0; i < g->count; i++) {
        pointers[i] = g->is_set[i] ? up_the_slope(g, relief, i) : i;
        ways[i] = g->is_set[i] && pointers[i] == i ? FAR : 0;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (int i = 0; i < g->count; i++)
            changed |= ways[i] > 0 && across_the_plateau(g, relief, ways, pointers, i);
    }
    free(relief);
    free(ways);
    return pointers;
}

memory_image *plain_watershed_3d(const memory_image *mask, double tolerance)
{
    const grid g = grid_of(mask, 255), peaks = grid_of(mask, 255);
    int64_t *pointers = pointers_of(&g, tolerance), *numbers = new_values(&g);
    for (int i = 0; i < g.count; i++)
        peaks.is_set[i] &= pointers[i] == i;
    int64_t *seeds = components(&peaks, 26);

    memory_image *out = volume_of(&g, IMF_U16);
    for (int i = 0, count = 0; i < g.count; i++) {
        if (!g.is_set[i])
            continue;
        int64_t top = i;
        while (pointers[top] != top)
            top = pointers[top];
        if (!numbers[seeds[top] - 1])
            numbers[seeds[top] - 1] = ++count;
        put_voxel(out, &g, i, (double)numbers[seeds[top] - 1]);
    }
    free(pointers);
    free(numbers);
    free(seeds);
    free(peaks.is_set);
    free(g.is_set);
    return out;
}
