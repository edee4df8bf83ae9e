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

/* Some of a group's slices, in its order. */
typedef struct stretch {
    int32_t place, read_count; /* in the lists of reads */
    const int32_t *slices;
    int32_t count;
} stretch;

static stretch stretch_of(const group *g, int32_t place, int32_t read_count)
{
    const int32_t count = is_volume_part(g) ? g->count : read_count * g->split;
    return (stretch){place, read_count, g->slices + (ptrdiff_t)place * g->split, count};
}

static bool is_evenly_spaced(stretch s)
{
    for (int32_t i = 2; i < s.count; i++)
        if (s.slices[i] - s.slices[i - 1] != s.slices[1] - s.slices[0])
            return false;
    return true;
}

static int32_t input_channel(const group *g, int32_t index)
{
    return index / g->split % node_input(g->node)->channels;
}

/* A call is given the display range of one channel, and the extremes of one are measured. */
static bool shares_ranges(const group *g, stretch s)
{
    const node *n = g->node;
    const bool reads = n->plan.range & IMF_RANGE_READ;
    const bool measures = g->scan == NO_SCAN && range_is_measured_early(n);
    for (int32_t i = 1; (reads || measures) && i < s.count; i++) {
        if (reads && input_channel(g, s.slices[i]) != input_channel(g, s.slices[0]))
            return false;
        if (measures && (s.slices[i] - s.slices[0]) % n->info.shape.channels != 0)
            return false;
    }
    return true;
}

static bool filter_takes_many(const group *g)
{
    const node *n = g->node;
    if (node_rearranges(n) || n->plan.layout != IMF_LAYOUT_PITCHED || is_volume_part(g))
        return false;
    const bool has_like_planes = node_input(n)->colors == n->info.shape.colors || g->split > 1;
    return node_joins_slices(n) || ((n->plan.flags & IMF_PLAN_PLANE_BY_PLANE) &&
                                    g->scan == NO_SCAN && !n->plan.whole_stack && has_like_planes);
}

/* Whether a filter that takes many slices can take these. */
static bool suits_one_call(const group *g, stretch s)
{
    return shares_ranges(g, s) && (!node_joins_slices(g->node) || is_evenly_spaced(s));
}

/* Slices that cannot all go in one call may go in one for each channel. That takes a copy of them,
 * which pays only on a GPU. */
static bool order_by_channel(group *g)
{
    if (!g->node->wants_gpu || g->scan != NO_SCAN || !filter_takes_many(g) ||
        suits_one_call(g, stretch_of(g, 0, g->read_count)))
        return true;
    const size_t channels = (size_t)node_input(g->node)->channels;
    int32_t *ordered = arena_alloc(&g->memory, (size_t)g->count, sizeof *ordered);
    int32_t *next_place = arena_alloc(&g->memory, channels + 1, sizeof *next_place);
    if (!ordered || !next_place)
        return false;
    for (int32_t i = 0; i < g->count; i++)
        next_place[input_channel(g, g->slices[i]) + 1]++;
    for (size_t channel = 1; channel < channels; channel++)
        next_place[channel] += next_place[channel - 1];
    for (int32_t i = 0; i < g->count; i++)
        ordered[next_place[input_channel(g, g->slices[i])]++] = g->slices[i];
    g->slices = ordered;
    g->is_by_channel = true;
    return true;
}

bool group_open(group *g, node *n, int32_t scan, const int32_t *slices, int32_t count, error *err)
{
    *g = (group){.node = n, .scan = scan, .slices = slices, .count = count};
    g->split = scan == NO_SCAN ? node_split(n) : 1;
    g->read_count = count / g->split;
    if (is_volume_part(g))
        g->read_count = volume_part_of(n, slices[0]).src.count;
    g->reads = arena_alloc(&g->memory, (size_t)n->edge_count, sizeof *g->reads);
    if (!g->reads || !order_by_channel(g))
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
static bool needs_alike(const node *n, stretch s)
{
    const int32_t each = reads_of(n, n->edges, 0).count;
    for (int32_t i = 0; i < s.count; i++)
        if (reads_of(n, n->edges, s.slices[i]).count != each)
            return false;
    return each > 0;
}

/* Whether an edge's slices can be one buffer. On the CPU they must adjoin: a copy would not pay. */
static bool can_join_edge(const group *g, int index, stretch s)
{
    const node *n = g->node;
    const edge *e = &n->edges[index];
    const bool is_second_image = index > 0;
    if (image_has_alpha(e->shape) || e == n->selection_edge)
        return false;
    if (is_second_image && !node_joins_slices(n))
        return false;
    if (!is_second_image && n->plan.whole_stack && g->scan == NO_SCAN)
        return needs_alike(n, s);
    for (int32_t i = 0; i < s.read_count; i++)
        if (g->reads[index].slices[s.place + i] == NO_SLICE)
            return false;
    return n->wants_gpu || imf_slice_count(e->shape) == 1 ||
           frames_adjoining(g->reads[index].frames + s.place, s.read_count) == s.read_count;
}

/* Whether one call can take all the slices as its planes. */
static bool can_join(const group *g, stretch s)
{
    const node *n = g->node;
    if (!filter_takes_many(g) || !suits_one_call(g, s))
        return false;
    /* A slice that is made again must not give its rows again. */
    for (int32_t i = 1; g->scan == NO_SCAN && i < s.count; i++)
        if ((n->states[s.slices[i]] ^ n->states[s.slices[0]]) & SLICE_COMPUTED)
            return false;
    for (int i = 0; i < n->edge_count; i++)
        if (!can_join_edge(g, i, s))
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

static bool add_call(group *g, stretch s, const upstream *up, error *err)
{
    node *n = g->node;
    call *c = &g->calls[g->call_count++];
    *c = (call){.node = n,
                .scan = g->scan,
                .slice = s.slices[0],
                .count = s.count,
                .slices = s.slices,
                .findings = g->findings + (s.slices - g->slices),
                .inputs = arena_alloc(&g->memory, (size_t)n->edge_count, sizeof(call_input)),
                .upstream = up};
    if (!c->inputs)
        return fail_memory(err);
    c->is_first = g->scan == NO_SCAN && !(n->states[c->slice] & SLICE_COMPUTED);
    if (is_volume_part(g))
        c->part = volume_part_of(n, c->slice);
    if (n->plan.range & IMF_RANGE_READ)
        c->range = n->edges[0].from->ranges[input_channel(g, c->slice)].found;
    for (int i = 0; i < n->edge_count; i++)
        if (g->reads[i].slices[s.place] != NO_SLICE)
            c->inputs[i] = (call_input){.frames = g->reads[i].frames + s.place,
                                        .count = s.read_count,
                                        .first = read_at(g, &n->edges[i], s.place)};
    return choose_src(c, err);
}

/* The rest of the group from a place, or the rest of that channel if they go apart. */
static stretch stretch_from(const group *g, int32_t place)
{
    const stretch rest = stretch_of(g, place, g->read_count - place);
    if (!g->is_by_channel)
        return rest;
    int32_t count = 1;
    while (count < rest.count &&
           input_channel(g, rest.slices[count]) == input_channel(g, rest.slices[0]))
        count++;
    return stretch_of(g, place, count / g->split);
}

bool group_make_calls(group *g, const upstream *up, error *err)
{
    stretch s = stretch_from(g, 0);
    bool is_joined = is_volume_part(g) || can_join(g, s);
    const size_t most_calls = is_joined && s.count == g->count ? 1 : (size_t)g->read_count;
    g->calls = arena_alloc(&g->memory, most_calls, sizeof(call));
    g->findings = arena_alloc(&g->memory, (size_t)g->count, sizeof(slice_findings));
    if (!g->calls || !g->findings)
        return fail_memory(err);

    for (int32_t place = 0; place < g->read_count;) {
        if (place == s.place + s.read_count) {
            s = stretch_from(g, place);
            is_joined = can_join(g, s);
        }
        const stretch taken = is_joined ? s : stretch_of(g, place, 1);
        if (!add_call(g, taken, up, err))
            return false;
        place += taken.read_count;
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
    slice_notes **notes = &c->findings[place].notes;
    if (!*notes || !c->is_first)
        return true;
    if (!outcome->notes)
        outcome->notes =
            arena_alloc(&c->node->run->plan_memory, (size_t)outcome->slices, sizeof(slice_notes *));
    if (!outcome->notes)
        return fail_memory(err);
    outcome->notes[c->slices[place]] = *notes;
    *notes = NULL;
    return true;
}

static bool finish_call(call *c, error *err)
{
    node *n = c->node;
    for (int32_t place = 0; place < c->count; place++) {
        const int32_t index = c->slices[place];
        if (index < n->info.shape.channels && c->is_first)
            n->ranges[index].set = c->findings[place].range;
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
    for (int32_t i = 0; g->findings && i < g->count; i++)
        free(g->findings[i].notes);
    for (int i = 0; g->reads && i < g->node->edge_count; i++)
        if (g->reads[i].frames)
            frames_release(g->reads[i].frames, g->read_count);
    arena_free(&g->memory);
}
