#include "graph/reads.h"

#include "base/numbers.h"

volume_part volume_part_of(const node *n, int32_t index)
{
    const imf_image *in = node_input(n);
    const int32_t channels = in->channels, in_depth = volume_depth(in);
    const int32_t out_depth = node_slices(n) / volume_count(in);
    const int32_t channel = index % channels, z = index / channels % out_depth;
    const int32_t frame_index = index / channels / out_depth;

    volume_part part = {.dst_z = z - z % n->part_depth};
    const int32_t count = (int32_t)smaller(n->part_depth, out_depth - part.dst_z);
    int32_t src_end = in_depth;
    if (n->plan.volume == IMF_VOLUME_PARTS) {
        part.src_z = (int32_t)larger(part.dst_z - n->plan.reach, 0);
        src_end = (int32_t)smaller((int64_t)part.dst_z + count + n->plan.reach, in_depth);
    }
    part.src = (imf_slices){channel + channels * (part.src_z + in_depth * frame_index), channels,
                            src_end - part.src_z};
    part.dst =
        (imf_slices){channel + channels * (part.dst_z + out_depth * frame_index), channels, count};
    return part;
}

imf_slices reads_of(const node *n, const edge *e, int32_t index)
{
    if (e->pattern == READS_UNKNOWN)
        return (imf_slices){0};
    if (e->pattern == READS_DECLARED)
        return n->filter->abi.needs(&n->setup.abi, e->shape, index);
    if (!n->plan.volume)
        return (imf_slices){index / node_split(n), 1, 1};
    const volume_part part = volume_part_of(n, index);
    return index == part.dst.first ? part.src : (imf_slices){0};
}

int32_t edge_slice(const edge *e, int32_t index)
{
    const imf_image *seen = e->shape, *real = &e->from->info.shape;
    if (imf_slice_count(real) == 1)
        return 0;
    if (!e->is_broadcast)
        return index;
    const imf_position at = imf_position_of(seen, index);
    const imf_position repeated = {at.channel % real->channels, at.z % real->depth,
                                   at.frame % real->frames};
    return imf_slice_at(real, repeated);
}

static void add_read(node *n, int32_t index, int32_t times)
{
    n->states[index] |= SLICE_NEEDED;
    n->cache.slots[index].reads_left += times;
}

void reads_add_output(node *n, bool is_table)
{
    n->image_wanted |= !is_table;
    for (int32_t i = 0; i < node_slices(n); i++)
        add_read(n, i, is_table ? 0 : 1);
}

static bool lies_within(imf_slices reads, const imf_image *shape)
{
    const int64_t last = reads.first + (int64_t)reads.step * (reads.count - 1);
    const int32_t count = imf_slice_count(shape);
    if (reads.count <= 0 || count == 1)
        return reads.count >= 0;
    return reads.first >= 0 && reads.first < count && last >= 0 && last < count;
}

static bool count_edge(const node *n, const edge *e, error *err)
{
    node *from = e->from;
    int64_t total = 0;
    int32_t longest = 0;
    for (int32_t i = 0; i < node_slices(n); i++) {
        if (!(n->states[i] & SLICE_NEEDED))
            continue;
        const imf_slices reads = reads_of(n, e, i);
        if (e->pattern == READS_DECLARED && !lies_within(reads, e->shape))
            return fail(err, IMF_ERR_FILTER, "its needs() names a slice that is not among the %d",
                        imf_slice_count(e->shape));
        for (int32_t k = 0; k < reads.count; k++)
            add_read(from, edge_slice(e, slices_at(reads, k)), 1);
        total += reads.count;
        longest = (int32_t)larger(longest, reads.count);
    }
    /* Where neighbouring outputs read the same slices, every channel's neighbours must stay. */
    if (total > node_slices(from))
        from->cache.window += (int64_t)longest * from->info.shape.channels;

    if (e->pattern == READS_UNKNOWN)
        for (int32_t i = 0; i < node_slices(from); i++)
            add_read(from, i, 0);
    if (n->plan.scans && e->matches_input)
        for (int32_t i = 0; i < imf_slice_count(node_input(n)); i++)
            add_read(from, edge_slice(e, i), n->plan.scans);
    return true;
}

/* A part is made whole, and its reads are those of its first slice. */
static void need_whole_parts(node *n)
{
    for (int32_t i = 0; i < node_slices(n); i++)
        if (n->states[i] & SLICE_NEEDED)
            n->states[volume_part_of(n, i).dst.first] |= SLICE_NEEDED;
    n->cache.window += (int64_t)n->part_depth * n->info.shape.channels;
}

static bool count_node(node *n, error *err)
{
    if (n->plan.volume)
        need_whole_parts(n);
    int64_t needed = 0;
    for (int32_t i = 0; i < node_slices(n); i++)
        needed += (n->states[i] & SLICE_NEEDED) != 0;
    if (needed == 0 || n->reader)
        return true;
    n->run->slices_planned += needed + (int64_t)n->plan.scans * imf_slice_count(node_input(n));

    const bool carries_range = n->range_wanted && !(n->plan.range & IMF_RANGE_RESET);
    n->edges[0].from->range_wanted |= carries_range || (n->plan.range & IMF_RANGE_READ);
    for (const edge *e = n->edges; e < n->edges + n->edge_count; e++) {
        e->from->image_wanted = true;
        e->from->range_wanted |= carries_range && node_rearranges(n);
        e->from->range_wanted |= (n->plan.range & IMF_RANGE_OPENING) != 0;
        if (!count_edge(n, e, err))
            return run_fail_at(n->run, n->step, err);
    }
    return true;
}

bool reads_count(run *r, error *err)
{
    r->slices_done = r->slices_planned = 0;
    for (node *n = r->last_node; n; n = n->earlier)
        if (!count_node(n, err))
            return false;
    return true;
}
