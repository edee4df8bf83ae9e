/* One pass over the pixels' corners, in raster order, makes a vertex wherever an outline turns and
 * links it to the vertices on its left and above. Where two pixels touch only at a corner, the
 * sides are paired as by ImageJ's ThresholdToSelection, so that ImageJ measures an outline to the
 * perimeter that `regions` gives. */
#include "codec/roi/outlines.h"

#include <stdlib.h>
#include <string.h>

/* The two kinds of set that vertices are joined into. */
enum { OF_CHAIN, OF_PARTICLE, SET_KINDS };

typedef struct vertex {
    int32_t x, y;
    float label;
    int32_t beside, above_or_below; /* the far ends of its horizontal and vertical sides */
    int32_t parent[SET_KINDS];
    bool is_under_label; /* its horizontal side is */
    bool is_found;       /* its loop is, if this is the root of a chain */
} vertex;

/* The vertices whose sides run on to the next corner, by which side of them their label is on:
 * above or below a horizontal one, and left or right of a vertical one. */
typedef struct open_sides {
    int32_t from[2];
} open_sides;

typedef struct tracer {
    vertex *vertices;
    int32_t count, capacity;
    float *upper, *lower; /* two rows of labels, from x = -2 to the width */
    open_sides rightward, *downward;
} tracer;

static int32_t root_of(tracer *t, int set, int32_t v)
{
    while (t->vertices[v].parent[set] != v) {
        int32_t *parent = &t->vertices[v].parent[set];
        v = *parent = t->vertices[*parent].parent[set];
    }
    return v;
}

/* A set's root is its first vertex. */
static void unite(tracer *t, int set, int32_t a, int32_t b)
{
    a = root_of(t, set, a);
    b = root_of(t, set, b);
    t->vertices[a > b ? a : b].parent[set] = a > b ? b : a;
}

typedef struct corner {
    int32_t x, y;
    float north_west, north_east, south_west, south_east;
    open_sides left, up; /* the sides that arrive here */
} corner;

static void join(tracer *t, int32_t a, int32_t b)
{
    unite(t, OF_CHAIN, a, b);
    unite(t, OF_PARTICLE, a, b);
}

static void add_vertex(tracer *t, const corner *c, float label, bool goes_left, bool goes_up)
{
    const int32_t v = t->count++;
    const bool is_under_label = (goes_left ? c->north_west : c->north_east) == label;
    const bool is_right_of_label = (goes_up ? c->north_west : c->south_west) == label;
    vertex *added = &t->vertices[v];
    *added = (vertex){c->x, c->y, label, .parent = {v, v}, .is_under_label = is_under_label};
    if (goes_left) {
        added->beside = c->left.from[!is_under_label];
        t->vertices[added->beside].beside = v;
        join(t, v, added->beside);
    } else {
        t->rightward.from[!is_under_label] = v;
    }
    if (goes_up) {
        added->above_or_below = c->up.from[!is_right_of_label];
        t->vertices[added->above_or_below].above_or_below = v;
        join(t, v, added->above_or_below);
    } else {
        t->downward[c->x].from[!is_right_of_label] = v;
    }
}

static void add_crossing(tracer *t, const corner *c, float label)
{
    const bool has_south_east = c->south_east == label;
    const int32_t left = c->left.from[!has_south_east], up = c->up.from[!has_south_east];
    const bool row_goes_on = (t->lower[c->x - 2] == label) == (c->south_west == label);
    const bool is_one_chain = root_of(t, OF_CHAIN, left) == root_of(t, OF_CHAIN, up);
    const bool left_goes_down = row_goes_on && (has_south_east || is_one_chain);
    add_vertex(t, c, label, true, !left_goes_down);
    add_vertex(t, c, label, false, left_goes_down);
    unite(t, OF_PARTICLE, t->count - 1, t->count - 2);
}

static void add_turns(tracer *t, const corner *c, float label)
{
    const bool nw = c->north_west == label, ne = c->north_east == label;
    const bool sw = c->south_west == label, se = c->south_east == label;
    if ((nw + ne + sw + se) % 2)
        add_vertex(t, c, label, nw != sw, nw != ne);
    else if (nw == se && nw != ne)
        add_crossing(t, c, label);
}

static bool make_room(tracer *t, int32_t more)
{
    if (more <= t->capacity - t->count)
        return true;
    const int64_t capacity = 2 * (int64_t)t->capacity + more;
    vertex *grown =
        capacity <= INT32_MAX ? reallocarray(t->vertices, (size_t)capacity, sizeof *grown) : NULL;
    if (!grown)
        return false;
    t->vertices = grown;
    t->capacity = (int32_t)capacity;
    return true;
}

/* Skips whole groups of corners at which no label begins or ends, which most are. */
static int32_t skip_plain_corners(const tracer *t, int32_t x, int32_t width)
{
    enum { GROUP = 8 };
    for (; x + GROUP <= width; x += GROUP) {
        int changes = 0;
        for (int i = 0; i < GROUP; i++)
            changes +=
                (t->upper[x + i - 1] != t->upper[x + i]) | (t->lower[x + i - 1] != t->lower[x + i]);
        if (changes)
            break;
    }
    return x;
}

static bool trace_row(tracer *t, int32_t y, int32_t width)
{
    for (int32_t x = 0, run_start = 0; x <= width; x = skip_plain_corners(t, x + 1, width)) {
        const float labels[4] = {t->upper[x - 1], t->upper[x], t->lower[x - 1], t->lower[x]};
        if (labels[0] == labels[1] && labels[2] == labels[3])
            continue;
        if (!make_room(t, 4))
            return false;
        const corner c = {x,         y,         labels[0],    labels[1],
                          labels[2], labels[3], t->rightward, t->downward[x]};
        for (int i = 0; i < 4; i++) {
            bool is_new = labels[i] > 0;
            for (int earlier = 0; earlier < i; earlier++)
                is_new = is_new && labels[earlier] != labels[i];
            if (is_new)
                add_turns(t, &c, labels[i]);
        }
        /* The two ends of a run of pixels belong to one particle, which joins it to its holes. */
        if (c.south_west > 0 && c.south_west != c.south_east)
            unite(t, OF_PARTICLE, run_start, t->downward[x].from[0]);
        if (c.south_east > 0 && c.south_west != c.south_east)
            run_start = t->downward[x].from[1];
    }
    return true;
}

static void load_row(const imf_buffer *plane, int32_t y, float zero, float *labels)
{
    const void *row = (const char *)plane->data + y * plane->pitch;
    for (int32_t x = 0; x < plane->width; x++) {
        float value;
        if (plane->type == IMF_U8)
            value = ((const uint8_t *)row)[x];
        else if (plane->type == IMF_U16)
            value = ((const uint16_t *)row)[x];
        else
            value = ((const float *)row)[x];
        labels[x] = value > zero ? value - zero : 0;
    }
}

static bool trace_plane(tracer *t, const imf_buffer *plane, float zero, arena *memory)
{
    const size_t width = (size_t)plane->width;
    float *rows = arena_alloc(memory, 2 * (width + 3), sizeof *rows);
    t->downward = arena_alloc(memory, width + 1, sizeof *t->downward);
    if (!rows || !t->downward)
        return false;
    t->upper = rows + 2;
    t->lower = t->upper + width + 3;
    for (int32_t y = 0; y <= plane->height; y++) {
        float *oldest = t->upper;
        t->upper = t->lower;
        t->lower = oldest;
        if (y < plane->height)
            load_row(plane, y, zero, t->lower);
        else
            memset(t->lower, 0, width * sizeof *rows);
        if (!trace_row(t, y, plane->width))
            return false;
    }
    return true;
}

static void number_particles(tracer *t)
{
    for (int32_t v = 0; v < t->count; v++)
        if (t->vertices[v].label != UINT8_MAX)
            return;
    for (int32_t v = 0, number = 0; v < t->count; v++) {
        const int32_t root = root_of(t, OF_PARTICLE, v);
        t->vertices[v].label = root == v ? (float)++number : t->vertices[root].label;
    }
}

/* By label, and then from the last vertex back. */
static int compare_vertices(const void *left, const void *right, void *all)
{
    const int32_t a = *(const int32_t *)left, b = *(const int32_t *)right;
    const float a_label = ((const vertex *)all)[a].label, b_label = ((const vertex *)all)[b].label;
    if (a_label != b_label)
        return a_label < b_label ? -1 : 1;
    return (a < b) - (a > b);
}

/* Walks a loop with the label on the left, so that the side from its last vertex to its first is
 * the lowest horizontal one. `lowest` is that side's right end. Returns the vertices listed. */
static int32_t list_loop(tracer *t, int32_t lowest, imf_point *points)
{
    int32_t count = 0;
    vertex *v = &t->vertices[lowest];
    if (!v->is_under_label)
        v = &t->vertices[v->beside];
    const vertex *first = v;
    do {
        points[count++] = (imf_point){(float)v->x, (float)v->y};
        v = &t->vertices[count % 2 ? v->above_or_below : v->beside];
    } while (v != first);
    return count;
}

/* Lists the last vertex of each loop, and returns how many there are. */
static size_t find_loops(tracer *t, int32_t *lasts)
{
    size_t count = 0;
    for (int32_t v = t->count - 1; v >= 0; v--) {
        vertex *root = &t->vertices[root_of(t, OF_CHAIN, v)];
        if (!root->is_found)
            lasts[count++] = v;
        root->is_found = true;
    }
    return count;
}

static bool list_objects(tracer *t, outline_fn *found, void *context, arena *memory, error *err)
{
    const size_t most_loops = (size_t)t->count / 4;
    int32_t *order = arena_alloc(memory, most_loops, sizeof *order);
    int32_t *loop_ends = arena_alloc(memory, most_loops, sizeof *loop_ends);
    imf_point *points = arena_alloc(memory, (size_t)t->count, sizeof *points);
    if (!order || !loop_ends || !points)
        return fail_memory(err);
    const size_t count = find_loops(t, order);
    qsort_r(order, count, sizeof *order, compare_vertices, t->vertices);

    for (size_t at = 0; at < count;) {
        const float label = t->vertices[order[at]].label;
        int32_t listed = 0, loops = 0;
        for (; at < count && t->vertices[order[at]].label == label; at++) {
            listed += list_loop(t, order[at], points + listed);
            loop_ends[loops++] = listed;
        }
        if (!found(context, label, points, loop_ends, loops, err))
            return false;
    }
    return true;
}

bool outlines_trace(const imf_buffer *plane, float zero, outline_fn *found, void *context,
                    error *err)
{
    tracer t = {0};
    arena memory = {0};
    bool ok = trace_plane(&t, plane, zero, &memory);
    if (ok && plane->type == IMF_U8)
        number_particles(&t);
    if (ok)
        ok = list_objects(&t, found, context, &memory, err);
    else
        (void)fail_memory(err);
    free(t.vertices);
    arena_free(&memory);
    return ok;
}
