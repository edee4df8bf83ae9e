#include "graph/range.h"

#include "graph/pixel_ops.h"
#include "graph/reads.h"

#include <math.h>
#include <string.h>

static display_range united(display_range a, display_range b)
{
    if (!a.known || !b.known)
        return a.known ? a : b;
    return (display_range){true, fmin(a.low, b.low), fmax(a.high, b.high)};
}

static display_range range_in_file(const image_info *info, int32_t channel)
{
    const blob_list list = info->attachments[ATTACHMENT_CHANNEL_RANGES];
    double pair[2];
    if (info->shape.channels == 1 || !list.count ||
        list.items[0].size != (size_t)info->shape.channels * sizeof pair)
        return info->range;
    memcpy(pair, list.items[0].data + channel * sizeof pair, sizeof pair);
    return (display_range){isfinite(pair[1] - pair[0]) && pair[0] <= pair[1], pair[0], pair[1]};
}

bool range_find_own(node *n, int32_t channel, display_range *out, range_need *need)
{
    if (node_runs_code(n) && !(n->states[channel] & SLICE_COMPUTED)) {
        *need = (range_need){n, channel, false};
        return false;
    }
    *out = n->reader ? range_in_file(&n->info, channel) : n->ranges[channel].set;
    return true;
}

static bool find_extremes(node *n, int32_t channel, display_range *out, range_need *need)
{
    const channel_range *range = &n->ranges[channel];
    if (n->info.shape.type == IMF_U8) {
        *out = (display_range){true, 0, UINT8_MAX};
        return true;
    }
    *out = range->extremes;
    *need = (range_need){n, channel, true};
    return range->measured == node_slices(n) / n->info.shape.channels;
}

/* A range that is unknown anywhere is unknown for the whole. */
static bool add_inherited(range_find_fn *find, node *from, int32_t channel, display_range *all,
                          bool *is_whole, range_need *need)
{
    display_range range;
    if (!find(from, channel, &range, need))
        return false;
    *all = united(*all, range);
    *is_whole = *is_whole && range.known;
    return true;
}

/* Whether a slice of a node's output shows what it reads along an edge, in its input's place. */
static bool shows_edge(const node *n, const edge *e, int32_t index)
{
    if (e == n->selection_edge || reads_of(n, e, index).count == 0)
        return false;
    return node_rearranges(n) ||
           (n->edges[0].pattern == READS_DECLARED && reads_of(n, n->edges, index).count == 0);
}

/* Unites the ranges of every channel that this one's pixels come from. */
static bool find_inherited(range_find_fn *find, node *n, int32_t channel, display_range *out,
                           range_need *need)
{
    const int32_t channels = n->info.shape.channels, in_channels = node_input(n)->channels;
    if (!node_rearranges(n) && !n->plan.whole_stack && channels == in_channels)
        return find(n->edges[0].from, channel, out, need);

    bool is_whole = true;
    *out = (display_range){0};
    for (int32_t c = 0; !node_rearranges(n) && c < in_channels; c++)
        if ((c == channel || channels != in_channels) &&
            !add_inherited(find, n->edges[0].from, c, out, &is_whole, need))
            return false;
    for (const edge *e = n->edges; e < n->edges + n->edge_count; e++) {
        int32_t last_origin = -1;
        for (int32_t i = channel; i < node_slices(n); i += channels) {
            if (!shows_edge(n, e, i))
                continue;
            const int32_t origin =
                edge_slice(e, reads_of(n, e, i).first) % e->from->info.shape.channels;
            if (origin != last_origin &&
                !add_inherited(find, e->from, origin, out, &is_whole, need))
                return false;
            last_origin = origin;
        }
    }
    out->known = out->known && is_whole;
    return true;
}

node *range_origin(const node *n, int32_t *index)
{
    for (const edge *e = n->edges; e < n->edges + n->edge_count; e++) {
        if (shows_edge(n, e, *index) || (e == n->edges && reads_of(n, e, *index).count > 0)) {
            *index = edge_slice(e, reads_of(n, e, *index).first);
            return e->from;
        }
    }
    *index %= node_input(n)->channels;
    return n->edges[0].from;
}

bool range_find(node *n, int32_t channel, display_range *out, range_need *need)
{
    *out = n->ranges[channel].found;
    if (!out->known && !range_find_own(n, channel, out, need))
        return false;
    if (!out->known && range_starts_at(n) && !find_extremes(n, channel, out, need))
        return false;
    if (!out->known && !find_inherited(range_find, n, channel, out, need))
        return false;
    n->ranges[channel].found = *out;
    return true;
}

bool range_find_stored(node *n, int32_t channel, display_range *out, range_need *need)
{
    /* A filter that sets no range for the first channel asked about is not tried on the others,
     * since their slices would all have to wait for the file's header. */
    if (!n->probed_channel)
        n->probed_channel = channel + 1;
    if (!range_find_own(n, n->probed_channel - 1, out, need))
        return false;
    if ((out->known || n->reader) && !range_find_own(n, channel, out, need))
        return false;
    if (out->known || range_starts_at(n))
        return true;

    /* A stored range means something in the same type, or unscaled in floats. */
    const imf_type type = n->info.shape.type;
    if (type != node_input(n)->type && type != IMF_F32)
        return true;
    return find_inherited(range_find_stored, n, channel, out, need);
}

void range_add_extremes(node *n, int32_t index, display_range extremes)
{
    if (n->states[index] & SLICE_MEASURED)
        return;
    channel_range *range = &n->ranges[index % n->info.shape.channels];
    range->extremes = united(range->extremes, extremes);
    range->measured++;
    n->states[index] |= SLICE_MEASURED;
}

static bool measure_on(queue *on, const spaced_view *views, int count, queues *q,
                       display_range *out, error *err)
{
    imf_buffer planes[RANGES_AT_ONCE];
    job j;
    pixel_ops_begin_job(&j, on, &q->devices->cpu->memory);
    for (int i = 0; i < count && job_ok(&j); i++) {
        if (!view_bring(views[i].span, q, on->device->kind, &j.err))
            break;
        planes[i] = view_on(views[i].span, on->device->kind);
        job_lend(&j, &planes[i], false, NULL, NULL);
        planes[i] = spaced_planes(views[i], planes[i]);
    }
    if (job_ok(&j))
        pixel_ops_measure_ranges(&j, planes, count, out);
    return job_finish(&j, err);
}

bool range_measure(const node *n, const spaced_view *planes, int count, queues *q,
                   display_range *out, error *err)
{
    /* If the GPU cannot do it, the filter that comes next meets the same trouble and reports it. */
    error unreported;
    queue *gpu = n->run->wants_gpu ? queues_gpu(q, &unreported) : NULL;
    if (gpu && measure_on(gpu, planes, count, q, out, &unreported))
        return true;
    return measure_on(&q->cpu, planes, count, q, out, err);
}
