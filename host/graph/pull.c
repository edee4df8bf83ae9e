#include "graph/pull.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "graph/dispatch.h"
#include "graph/group.h"
#include "graph/output.h"
#include "graph/table.h"

#include <stdlib.h>

/* The least that a cache holds for a filter that fetches slices without declaring them. */
enum { RECENT_SLICES = 8 };

/* Up to a group's worth of a series, from one of its positions. The caller frees the list. */
static int32_t *list_series(const run *r, imf_slices slices, int32_t from, int32_t *count,
                            error *err)
{
    *count = (int32_t)smaller(slices.count - from, r->group_size);
    int32_t *list = malloc((size_t)*count * sizeof *list);
    if (!list)
        (void)fail_memory(err);
    for (int32_t i = 0; list && i < *count; i++)
        list[i] = slices_at(slices, from + i);
    return list;
}

bool pull_series(node *n, imf_slices slices, queues *q, error *err)
{
    for (int32_t done = 0, count; done < slices.count; done += count) {
        int32_t *list = list_series(n->run, slices, done, &count, err);
        const bool ok = list && pull_slices(n, list, count, NULL, q, err);
        free(list);
        if (!ok)
            return false;
    }
    return true;
}

/* Display ranges */

/* Slices in one buffer are measured as one, since only their channel's extremes are kept. */
static bool measure_slices(node *n, const int32_t *slices, int32_t count, queues *q, error *err)
{
    frame *frames = calloc((size_t)count, sizeof *frames);
    if (!frames)
        return fail_memory(err);
    bool ok = pull_slices(n, slices, count, frames, q, err);
    for (int32_t i = 0; ok && i < count;) {
        const spaced_view planes = frames_evenly_spaced(frames + i, count - i, 1);
        const int32_t end = i + planes.slices;
        display_range extremes;
        ok = range_measure(n, &planes, 1, q, &extremes, err);
        for (; ok && i < end; i++)
            range_add_extremes(n, slices[i], extremes);
    }
    frames_release(frames, count);
    free(frames);
    return ok;
}

/* Returns how many are left in the list. */
static int32_t drop_measured(const node *n, int32_t *list, int32_t count)
{
    int32_t kept = 0;
    for (int32_t i = 0; i < count; i++)
        if (!(n->states[list[i]] & SLICE_MEASURED))
            list[kept++] = list[i];
    return kept;
}

static bool measure_group(node *n, int32_t *list, int32_t count, queues *q, error *err)
{
    count = drop_measured(n, list, count);
    /* Most filters measure new slices as they make them. */
    const bool is_new = count > 0 && n->filter && !(n->states[list[0]] & SLICE_COMPUTED);
    if (is_new && range_is_measured_early(n) && !pull_slices(n, list, count, NULL, q, err))
        return false;
    count = drop_measured(n, list, count);
    return count == 0 || measure_slices(n, list, count, q, err);
}

static bool measure_channel(node *n, int32_t channel, queues *q, error *err)
{
    const int32_t channels = n->info.shape.channels;
    const imf_slices all = {channel, channels, node_slices(n) / channels};
    for (int32_t done = 0, count; done < all.count; done += count) {
        int32_t *list = list_series(n->run, all, done, &count, err);
        const bool ok = list && measure_group(n, list, count, q, err);
        free(list);
        if (!ok)
            return false;
    }
    return true;
}

bool pull_range(range_find_fn *find, node *n, int32_t channel, display_range *out, queues *q,
                error *err)
{
    for (range_need need; !find(n, channel, out, &need);) {
        const bool ok = need.all_slices ? measure_channel(need.node, need.channel, q, err)
                                        : pull_slices(need.node, &need.channel, 1, NULL, q, err);
        if (!ok)
            return false;
    }
    return true;
}

/* Opening ranges */

/* The slices whose extremes are opening ranges. They share one wait for the GPU. */
typedef struct openings {
    int count;
    display_range *ranges[RANGES_AT_ONCE];
    spaced_view planes[RANGES_AT_ONCE];
} openings;

/* Follows a channel's first slice back to the node that set its range, or that last reset it. If
 * the range is then that slice's extremes, it joins those to be measured. */
static bool trace_opening(openings *o, node *n, int32_t index, queues *q, error *err)
{
    display_range *out = &n->ranges[index].opening;
    for (int i = 0; i < o->count; i++)
        if (o->ranges[i] == out)
            return true;
    for (; !out->known; n = range_origin(n, &index)) {
        if (!pull_range(range_find_own, n, index % n->info.shape.channels, out, q, err))
            return false;
        if (range_starts_at(n))
            break;
    }
    if (!out->known && n->info.shape.type == IMF_U8)
        *out = (display_range){true, 0, UINT8_MAX};
    if (out->known)
        return true;
    frame f = {0};
    const bool ok = pull_slices(n, &index, 1, &f, q, err);
    view_release(&f.alpha);
    o->ranges[o->count] = out;
    o->planes[o->count++] = (spaced_view){f.colors, 1, 1};
    return ok;
}

/* A filter that asks for one is likely to ask for those of all the channels that it reads. */
static bool trace_read_channels(openings *o, const call *c, queues *q, error *err)
{
    const node *n = c->node;
    for (const edge *e = n->edges; e < n->edges + n->edge_count && e != n->selection_edge; e++) {
        const imf_slices reads = reads_of(n, e, c->slice);
        const int32_t channels = e->from->info.shape.channels;
        for (int32_t k = 0; k < reads.count && k < channels && o->count < RANGES_AT_ONCE; k++)
            if (!trace_opening(o, e->from, edge_slice(e, slices_at(reads, k)) % channels, q, err))
                return false;
    }
    return true;
}

static bool opening_range(const call *c, node *of, int32_t channel, queues *q, error *err)
{
    openings o = {0};
    display_range found[RANGES_AT_ONCE];
    bool ok = trace_opening(&o, of, channel, q, err);
    if (ok && o.count > 0)
        ok = trace_read_channels(&o, c, q, err) &&
             range_measure(of, o.planes, o.count, q, found, err);
    for (int i = 0; i < o.count; i++) {
        if (ok)
            *o.ranges[i] = found[i];
        view_release(&o.planes[i].span);
    }
    return ok;
}

/* Slices that a filter fetches by itself */

/* The next of the slices that a call declared. Those after it are computed with it. */
static bool fetch_declared(call *c, const edge *e, imf_slices declared, queues *q, frame *out,
                           error *err)
{
    int32_t *done = &c->inputs[e - c->node->edges].reads_done;
    const int32_t index = edge_slice(e, slices_at(declared, *done));
    const int32_t count = (int32_t)smaller(declared.count - *done, c->node->run->group_size);
    const bool is_plain = !e->is_broadcast && node_slices(e->from) > 1;
    if (is_plain && !cache_has(&e->from->cache, index) &&
        !pull_series(e->from, (imf_slices){index, declared.step, count}, q, err))
        return false;
    if (!pull_slices(e->from, &index, 1, out, q, err))
        return false;
    cache_count_read(&e->from->cache, index);
    ++*done;
    return true;
}

static bool has_counted_reads(const call *c)
{
    return c->is_first && (c->node->states[c->slice] & SLICE_NEEDED);
}

static bool fetch(call *c, const edge *e, int32_t index, queues *q, frame *out, error *err)
{
    const node *n = c->node;
    const imf_slices declared =
        e && has_counted_reads(c) ? reads_of(n, e, c->slice) : (imf_slices){0};
    const int32_t done = e ? c->inputs[e - n->edges].reads_done : 0;
    /* The other threads wait for the graph's lock meanwhile, so this thread may use every core. */
    const bool was_alone = parallel_work_alone(false);
    bool ok;
    if (declared.count > 1 && done < declared.count && slices_at(declared, done) == index) {
        ok = fetch_declared(c, e, declared, q, out, err);
    } else {
        node *from = e ? e->from : n->run->input.node;
        index = e ? edge_slice(e, index) : index;
        if (!e || e->pattern != READS_DECLARED)
            from->cache.recent = RECENT_SLICES;
        ok = pull_slices(from, &index, 1, out, q, err);
    }
    parallel_work_alone(was_alone);
    return ok;
}

/* Lists `each` of the input's slices for every slice of the call. The caller frees the list. */
static int32_t *list_needed(const call *c, int32_t from, int32_t each)
{
    const edge *input = c->node->edges;
    int32_t *list = calloc((size_t)c->count * each, sizeof *list);
    for (int32_t i = 0; list && i < c->count; i++) {
        const imf_slices needed = reads_of(c->node, input, c->slices[i]);
        for (int32_t k = 0; k < each; k++)
            list[i * each + k] = edge_slice(input, slices_at(needed, from + k));
    }
    return list;
}

static bool fetch_needed(call *c, int32_t from, queues *q, call_input *out, error *err)
{
    const node *n = c->node;
    const int32_t left = reads_of(n, n->edges, c->slice).count - from;
    const int32_t each = (int32_t)smaller(left, n->run->group_size);
    int32_t *list = list_needed(c, from, each);
    frame *frames = list ? calloc((size_t)c->count * each, sizeof *frames) : NULL;
    if (!frames) {
        free(list);
        return fail_memory(err);
    }
    *out = (call_input){.frames = frames, .count = c->count * each, .first = from};
    const bool was_alone = parallel_work_alone(false);
    const bool ok = pull_slices(n->edges->from, list, out->count, frames, q, err);
    parallel_work_alone(was_alone);

    /* A long series streams, so its reads cannot wait for the end of the call to be counted. */
    if (ok && c->count == 1 && has_counted_reads(c) && from == c->inputs->reads_done) {
        for (int32_t k = 0; k < each; k++)
            cache_count_read(&n->edges->from->cache, list[k]);
        c->inputs->reads_done += each;
    }
    free(list);
    return ok;
}

/* Computing */

static void report_progress(const run *r)
{
    if (r->options.progress)
        r->options.progress(r->options.progress_context, r->slices_done, r->slices_planned);
}

/* Opens a group, pulls all that its calls are given, and sets the calls up. The caller closes the
 * group, even after a failure. */
static bool prepare_group(group *g, node *n, int32_t scan, const int32_t *slices, int32_t count,
                          queues *q, error *err)
{
    if (!group_open(g, n, scan, slices, count, err))
        return false;
    for (int i = 0; i < n->edge_count; i++)
        if (!pull_slices(n->edges[i].from, g->reads[i].slices, g->read_count, g->reads[i].frames, q,
                         err))
            return false;
    for (int32_t i = 0; (n->plan.range & IMF_RANGE_READ) && i < g->count; i++) {
        display_range range;
        const int32_t channel = g->slices[i] / g->split % node_input(n)->channels;
        if (!pull_range(range_find, n->edges[0].from, channel, &range, q, err))
            return false;
    }
    static const upstream up = {fetch, fetch_needed, opening_range};
    return group_make_calls(g, &up, err);
}

/* How far a node's scans have come, in slices shown. Their reads are counted only once. */
typedef struct scan_progress {
    int64_t shown, counted;
} scan_progress;

static void count_shown(const group *g, int32_t place, scan_progress *progress)
{
    node *n = g->node;
    if (progress->shown++ < progress->counted)
        return;
    progress->counted++;
    n->run->slices_done++;
    for (int i = 0; i < n->edge_count; i++)
        if (g->reads[i].slices[place] != NO_SLICE)
            cache_count_read(&n->edges[i].from->cache, g->reads[i].slices[place]);
}

static bool show_group(group *g, scan_progress *progress, queues *q, error *err)
{
    node *n = g->node;
    for (call *c = g->calls; c < g->calls + g->call_count; c++) {
        if (!dispatch_scan(c, q, err))
            return false;
        if (!c->is_done) {
            progress->shown = 0;
            for (int slot = 0; slot < IMF_LASTING_SLOTS; slot++)
                view_release(&n->lasting[slot]);
            return true;
        }
        for (int32_t i = 0; i < c->count; i++)
            count_shown(g, (int32_t)(c->slices - g->slices) + i, progress);
    }
    report_progress(n->run);
    return true;
}

static bool scan_input(node *n, queues *q, error *err)
{
    const imf_slices all = {0, 1, imf_slice_count(node_input(n))};
    for (scan_progress progress = {0}; progress.shown < (int64_t)n->plan.scans * all.count;) {
        const int32_t scan = (int32_t)(progress.shown / all.count);
        int32_t count;
        int32_t *list =
            list_series(n->run, all, (int32_t)(progress.shown % all.count), &count, err);
        if (!list)
            return false;
        group g;
        bool ok = prepare_group(&g, n, scan, list, count, q, err);
        if (ok)
            ok = show_group(&g, &progress, q, err);
        group_close(&g);
        free(list);
        if (!ok)
            return false;
    }
    n->is_scanned = true;
    return true;
}

static bool compute(node *n, const int32_t *slices, int32_t count, queues *q, error *err)
{
    if (!n->is_scanned && !scan_input(n, q, err))
        return false;
    group g;
    bool ok = prepare_group(&g, n, NO_SCAN, slices, count, q, err);
    if (ok)
        ok = dispatch_runs(g.calls, g.call_count, q, err);
    if (ok)
        ok = group_finish(&g, err);
    group_close(&g);
    report_progress(n->run);
    return ok;
}

/* Reads at least the first of these slices, and those that follow it at an even step. */
static bool read_series(node *n, const int32_t *slices, int32_t count, queues *q, error *err)
{
    imf_slices wanted = {slices[0], count > 1 ? slices[1] - slices[0] : 1, 1};
    while (wanted.count < count && slices[wanted.count] == slices_at(wanted, wanted.count))
        wanted.count++;
    slice_group read;
    if (!reader_read(n->reader, wanted, n->group_size, q, &read, err))
        return false;
    bool ok = true;
    for (int32_t i = 0; ok && i < read.slices.count; i++) {
        frame f = frame_part(&read.frame, read.slices.count, i, 1);
        ok = cache_put(&n->cache, slices_at(read.slices, i), &f, err);
    }
    frame_release(&read.frame);
    return ok;
}

static bool read_source(node *n, const int32_t *slices, int32_t count, queues *q, error *err)
{
    if (n->run->codes_on_gpu && !reader_try_gpu(n->reader, q, err))
        return false;
    for (int32_t i = 0; i < count; i++)
        if (!cache_has(&n->cache, slices[i]) && !read_series(n, slices + i, count - i, q, err))
            return false;
    return true;
}

static int compare_slices(const void *a, const void *b)
{
    return *(const int32_t *)a - *(const int32_t *)b;
}

/* Lists, once each, the slices that are missing among the first group of those wanted, and any that
 * are made with them. They ascend, so that they are read and made in long runs. */
static int32_t list_missing(node *n, const int32_t *wanted, int32_t count, int32_t *list)
{
    const int32_t split = node_split(n);
    int32_t listed = 0;
    for (int32_t i = 0; i < count && i < n->group_size; i++) {
        const int32_t index = wanted[i];
        if (index == NO_SLICE || cache_has(&n->cache, index) || (n->states[index] & SLICE_LISTED))
            continue;
        if (n->cache.slots[index].is_spilled)
            break;
        for (int32_t k = 0; k < split; k++) {
            list[listed] = index - index % split + k;
            n->states[list[listed++]] |= SLICE_LISTED;
        }
    }
    bool ascends = true;
    for (int32_t i = 0; i < listed; i++) {
        n->states[list[i]] &= (uint8_t)~SLICE_LISTED;
        ascends = ascends && (i == 0 || list[i - 1] < list[i]);
    }
    if (!ascends)
        qsort(list, (size_t)listed, sizeof *list, compare_slices);
    return listed;
}

static int32_t list_part(const node *n, int32_t index, int32_t *list)
{
    const imf_slices part = volume_part_of(n, index).dst;
    for (int32_t i = 0; i < part.count; i++)
        list[i] = slices_at(part, i);
    return part.count;
}

/* Puts the first of the wanted slices in the cache, and perhaps others with it. */
static bool supply(node *n, const int32_t *wanted, int32_t count, queues *q, error *err)
{
    const atomic_bool *cancel = n->run->options.cancel;
    if (cancel && *cancel)
        return fail(err, IMF_ERR_CANCELLED, "cancelled");
    if (n->cache.slots[wanted[0]].is_spilled)
        return cache_reload(&n->cache, wanted[0], q, err);
    const int64_t most =
        n->plan.volume ? n->part_depth : smaller(count, n->group_size) * node_split(n);
    int32_t *list = calloc((size_t)most, sizeof *list);
    if (!list)
        return fail_memory(err);
    const int32_t listed =
        n->plan.volume ? list_part(n, wanted[0], list) : list_missing(n, wanted, count, list);
    const bool ok =
        n->reader ? read_source(n, list, listed, q, err) : compute(n, list, listed, q, err);
    free(list);
    return ok;
}

static bool feed_outputs(node *n, queues *q, error *err)
{
    for (output *o = n->outputs; o; o = o->next)
        if (!output_advance(o, q, err))
            return false;
    return table_advance(n, err);
}

static bool is_at_hand(const node *n, int32_t index)
{
    return index == NO_SLICE || cache_has(&n->cache, index);
}

bool pull_slices(node *n, const int32_t *slices, int32_t count, frame *out, queues *q, error *err)
{
    for (int32_t done = 0; done < count;) {
        if (!is_at_hand(n, slices[done]) && !supply(n, slices + done, count - done, q, err))
            return false;
        for (; done < count && is_at_hand(n, slices[done]); done++)
            if (out && slices[done] != NO_SLICE)
                out[done] = cache_get(&n->cache, slices[done]);
        if (!feed_outputs(n, q, err))
            return false;
        cache_trim(&n->cache, q);
    }
    return true;
}
