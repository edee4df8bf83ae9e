#include "graph/group.h"

#include "graph/range.h"

#include <stdlib.h>

static bool is_volume_part(const group *g)
{
    return g->node->plan.volume && g->scan == NO_SCAN;
}

/* The slice of an edge at one place of the group's lists, as the filter numbers it. */
static int32_t read_at(const group *g, const edge *e, int32_t place)
{
    if (g->scan != NO_SCAN)
        return e->matches_input ? g->slices[place] : NO_SLICE;
    const imf_slices reads =
        reads_of(g->node, e, g->slices[is_volume_part(g) ? 0 : place * g->split]);
    if (is_volume_part(g))
        return reads.count ? slices_at(reads, place) : NO_SLICE;
    return reads.count == 1 ? reads.first : NO_SLICE;
}

bool group_open(group *g, node *n, int32_t scan, const int32_t *slices, int32_t count, error *err)
{
    *g = (group){.node = n, .scan = scan, .slices = slices, .count = count};
    g->split = scan == NO_SCAN ? node_split(n) : 1;
    g->read_count = count / g->split;
    if (is_volume_part(g))
        g->read_count = volume_part_of(n, slices[0]).src.count;
    g->reads = arena_alloc(&g->memory, (size_t)n->edge_count, sizeof *g->reads);
    if (!g->reads)
        return fail_memory(err);

    for (int i = 0; i < n->edge_count; i++) {
        group_reads *reads = &g->reads[i];
        reads->slices = arena_alloc(&g->memory, (size_t)g->read_count, sizeof(int32_t));
        reads->frames = arena_alloc(&g->memory, (size_t)g->read_count, sizeof(frame));
        if (!reads->slices || !reads->frames)
            return fail_memory(err);
        for (int32_t place = 0; place < g->read_count; place++) {
            const int32_t index = read_at(g, &n->edges[i], place);
            reads->slices[place] = index == NO_SLICE ? NO_SLICE : edge_slice(&n->edges[i], index);
        }
    }
    return true;
}

/* Whether the slices need equally many of the input's, and so all of them fit in a group. */
static bool needs_alike(const group *g)
{
    const node *n = g->node;
    const int32_t each = reads_of(n, n->edges, 0).count;
    for (int32_t i = 0; i < g->count; i++)
        if (reads_of(n, n->edges, g->slices[i]).count != each)
            return false;
    return each > 0;
}

/* Whether an edge's slices can be one buffer. On the CPU they must adjoin: a copy would not pay. */
static bool can_join_edge(const group *g, int index)
{
    const node *n = g->node;
    const edge *e = &n->edges[index];
    const bool is_second_image = index > 0;
    if (image_has_alpha(e->shape) || e == n->selection_edge)
        return false;
    if (is_second_image && !node_joins_slices(n))
        return false;
    if (!is_second_image && n->plan.whole_stack && g->scan == NO_SCAN)
        return needs_alike(g);
    for (int32_t place = 0; place < g->read_count; place++)
        if (g->reads[index].slices[place] == NO_SLICE)
            return false;
    return n->wants_gpu || imf_slice_count(e->shape) == 1 ||
           frames_adjoining(g->reads[index].frames, g->read_count) == g->read_count;
}

/* A call is given, may set and measures the display range of its first slice's channel alone. */
static bool shares_one_range(const group *g)
{
    for (int32_t i = 1; i < g->count; i++)
        if (g->slices[i] == 0)
            return false;
    return node_input(g->node)->channels == 1 && g->node->info.shape.channels == 1;
}

static bool is_evenly_spaced(const group *g)
{
    for (int32_t i = 2; i < g->count; i++)
        if (g->slices[i] - g->slices[i - 1] != g->slices[1] - g->slices[0])
            return false;
    return g->count == 1 || g->slices[1] > g->slices[0];
}

/* Whether the plan's flags let one call take all the slices. */
static bool filter_takes_group(const group *g)
{
    const node *n = g->node;
    if (node_joins_slices(n))
        return is_evenly_spaced(g);
    const bool has_like_planes = node_input(n)->colors == n->info.shape.colors || g->split > 1;
    return (n->plan.flags & IMF_PLAN_PLANE_BY_PLANE) && g->scan == NO_SCAN && !n->selection &&
           !n->plan.whole_stack && has_like_planes;
}

/* Whether one call can take all the slices as its planes. */
static bool can_join(const group *g)
{
    const node *n = g->node;
    const bool has_ranges =
        ((n->plan.range & IMF_RANGE_READ) || range_is_measured_early(n)) && !shares_one_range(g);
    if (!filter_takes_group(g) || node_rearranges(n) || n->plan.layout != IMF_LAYOUT_PITCHED ||
        has_ranges)
        return false;
    for (int32_t i = 0; g->scan == NO_SCAN && i < g->count; i++)
        if (n->states[g->slices[i]] & SLICE_COMPUTED)
            return false; /* its rows must not come twice */
    for (int i = 0; i < n->edge_count; i++)
        if (!can_join_edge(g, i))
            return false;
    return true;
}

static bool has_pixels_of(const frame *f, const imf_image *shape)
{
    const imf_buffer *layout = &f->colors.pixels->layout;
    return layout->type == shape->type && layout->width == shape->width &&
           layout->height == shape->height && f->colors.count == shape->colors;
}

static bool choose_src(call *c, error *err)
{
    const node *n = c->node;
    if (!node_rearranges(n) || c->scan != NO_SCAN) {
        c->src = n->plan.whole_stack && c->scan == NO_SCAN ? NULL : c->inputs;
        return true;
    }
    for (call_input *input = c->inputs; !c->src && input < c->inputs + n->edge_count; input++)
        if (input->count == 1 && has_pixels_of(input->frames, &n->info.shape))
            c->src = input;
    if (c->src)
        return true;
    error_set(err, IMF_ERR_FILTER, "its needs() names no one slice like the output's for slice %d",
              c->slice);
    return run_fail_at(n->run, n->step, err);
}

bool group_make_calls(group *g, const upstream *up, error *err)
{
    node *n = g->node;
    const bool is_one_call = is_volume_part(g) || can_join(g);
    const int32_t count = is_one_call ? 1 : g->read_count;
    g->calls = arena_alloc(&g->memory, (size_t)count, sizeof(call));
    call_input *inputs = arena_alloc(&g->memory, (size_t)count * n->edge_count, sizeof *inputs);
    g->notes = arena_alloc(&g->memory, (size_t)g->count, sizeof(slice_notes *));
    if (!g->calls || !inputs || !g->notes)
        return fail_memory(err);
    g->call_count = count;

    for (int32_t place = 0; place < count; place++) {
        call *c = &g->calls[place];
        const int32_t first = place * g->split;
        *c = (call){.node = n,
                    .scan = g->scan,
                    .slice = g->slices[first],
                    .count = is_one_call ? g->count : g->split,
                    .slices = g->slices + first,
                    .notes = g->notes + first,
                    .inputs = inputs + (ptrdiff_t)place * n->edge_count,
                    .upstream = up};
        c->is_first = g->scan == NO_SCAN && !(n->states[c->slice] & SLICE_COMPUTED);
        if (is_volume_part(g))
            c->part = volume_part_of(n, c->slice);
        if (n->plan.range & IMF_RANGE_READ)
            c->range =
                n->edges[0].from->ranges[c->slice / g->split % node_input(n)->channels].found;
        for (int i = 0; i < n->edge_count; i++)
            if (g->reads[i].slices[place] != NO_SLICE)
                c->inputs[i] = (call_input){.frames = g->reads[i].frames + place,
                                            .count = is_one_call ? g->read_count : 1,
                                            .first = read_at(g, &n->edges[i], place)};
        if (!choose_src(c, err))
            return false;
    }
    return true;
}

static frame output_at(const call *c, int32_t place)
{
    if (!node_passes_frames(c->node))
        return frame_part(&c->out, c->count, place, 1);
    frame passed = frame_share(&c->src->frames[place + c->part.dst_z - c->part.src_z]);
    if (!image_has_alpha(&c->node->info.shape))
        view_release(&passed.alpha);
    return passed;
}

static void count_reads(const call *c, int32_t index)
{
    const node *n = c->node;
    for (int i = 0; i < n->edge_count; i++) {
        const edge *e = &n->edges[i];
        const imf_slices reads = reads_of(n, e, index);
        for (int32_t k = c->inputs[i].reads_done; k < reads.count; k++)
            cache_count_read(&e->from->cache, edge_slice(e, slices_at(reads, k)));
    }
}

static bool keep_notes(call *c, int32_t place, error *err)
{
    step_outcome *outcome = &c->node->outcome;
    if (!c->notes[place] || !c->is_first)
        return true;
    if (!outcome->notes)
        outcome->notes =
            arena_alloc(&c->node->run->plan_memory, (size_t)outcome->slices, sizeof(slice_notes *));
    if (!outcome->notes)
        return fail_memory(err);
    outcome->notes[c->slices[place]] = c->notes[place];
    c->notes[place] = NULL;
    return true;
}

static bool finish_call(call *c, error *err)
{
    node *n = c->node;
    for (int32_t k = 0; k < node_split(n) && c->slice < n->info.shape.channels && c->is_first; k++)
        n->ranges[c->slice + k].set = c->set_range;
    for (int32_t place = 0; place < c->count; place++) {
        const int32_t index = c->slices[place];
        frame made = output_at(c, place);
        if (!cache_put(&n->cache, index, &made, err) || !keep_notes(c, place, err))
            return false;
        if (c->extremes.known)
            range_add_extremes(n, index, c->extremes);
        if ((n->states[index] & (SLICE_NEEDED | SLICE_COMPUTED)) == SLICE_NEEDED) {
            count_reads(c, index);
            n->run->slices_done++;
        }
        n->states[index] |= SLICE_COMPUTED;
    }
    return true;
}

bool group_finish(group *g, error *err)
{
    const node *n = g->node;
    for (int32_t place = 0; place < g->call_count; place++)
        if (!finish_call(&g->calls[place], err))
            return false;

    /* No filter will read these on the host, and their memory can take the download. */
    if (n->run->is_all_on_gpu && !n->run->is_threaded && !node_passes_frames(n))
        for (int32_t place = 0; place < g->read_count; place++)
            view_drop_copy(g->reads[0].frames[place].colors, IMF_DEVICE_CPU);
    return true;
}

void group_close(group *g)
{
    for (call *c = g->calls; c && c < g->calls + g->call_count; c++)
        frame_release(&c->out);
    for (int32_t i = 0; g->notes && i < g->count; i++)
        free(g->notes[i]);
    for (int i = 0; g->reads && i < g->node->edge_count; i++)
        if (g->reads[i].frames)
            frames_release(g->reads[i].frames, g->read_count);
    arena_free(&g->memory);
}
