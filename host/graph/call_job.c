#include "graph/call_job.h"

#include "graph/pixel_ops.h"
#include "graph/pixel_ops_kernels.h"
#include "graph/table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static void lock_graph(const call_job *cj)
{
    run *r = cj->call->node->run;
    if (r->is_threaded)
        pthread_mutex_lock(&r->lock);
}

/* Each thread has its own stream, so work that the others will rely on is waited for first. */
static void unlock_graph(call_job *cj, bool has_queued_work)
{
    run *r = cj->call->node->run;
    if (!r->is_threaded)
        return;
    error later;
    if (has_queued_work)
        queues_wait(cj->queues, job_ok(&cj->job) ? &cj->job.err : &later);
    pthread_mutex_unlock(&r->lock);
}

static void release_pixels(void *p)
{
    view_release(&(view){.pixels = p});
}

imf_buffer call_job_lend(call_job *cj, view planes, bool writable)
{
    job *j = &cj->job;
    if (!planes.pixels || !job_ok(j))
        return (imf_buffer){0};
    lock_graph(cj);
    const bool must_move = !view_is_on(planes, j->abi.device);
    const bool is_there = view_bring(planes, cj->queues, j->abi.device, &j->err);
    unlock_graph(cj, must_move);
    if (!is_there)
        return (imf_buffer){0};
    const imf_buffer buffer = view_on(planes, j->abi.device);
    if (!job_lend(j, &buffer, writable, release_pixels, view_share(planes).pixels))
        return (imf_buffer){0};
    return buffer;
}

enum { MOST_PICKED_BUFFERS = 16 };

/* The buffers that an input's slices lie in. */
typedef struct buffer_set {
    pixels *items[MOST_PICKED_BUFFERS];
    int count;
} buffer_set;

/* Whether slices lie in few buffers, but in so many pieces that a kernel for each buffer beats
 * copying each piece. */
static bool is_shuffled(const call_input *input, buffer_set *buffers)
{
    enum { COPIES_FOR_A_KERNEL = 8 };
    int32_t pieces = 0;
    buffers->count = 0;
    for (int32_t i = 0; i < input->count; pieces++) {
        int at = 0;
        while (at < buffers->count && buffers->items[at] != input->frames[i].colors.pixels)
            at++;
        if (at == MOST_PICKED_BUFFERS)
            return false;
        if (at == buffers->count)
            buffers->items[buffers->count++] = input->frames[i].colors.pixels;
        i += frames_adjoining(input->frames + i, input->count - i);
    }
    return pieces > COPIES_FOR_A_KERNEL * buffers->count;
}

/* Copies those of the slices that lie in one buffer to their places among `all`. */
static void pick_slices(call_job *cj, const call_input *input, pixels *from, view all)
{
    job *j = &cj->job;
    const int32_t colors = input->frames->colors.count;
    int32_t *picks = imf_memory(&j->abi, (size_t)all.count * sizeof *picks);
    for (int32_t z = 0; picks && z < all.count; z++) {
        const view planes = input->frames[z / colors].colors;
        picks[z] = planes.pixels == from ? planes.first + z % colors : NO_PLANE;
    }
    const imf_buffer source = call_job_lend(cj, (view){from, 0, from->layout.depth}, false);
    const imf_buffer target = call_job_lend(cj, all, true);
    const program *filters = j->program;
    j->program = pixel_ops_program();
    imf_launch(&j->abi, "pick_planes", imf_over(target), source, target,
               imf_upload(&j->abi, IMF_I32, picks, all.count));
    j->program = filters;
    imf_release(&j->abi, source);
    imf_release(&j->abi, target);
}

view call_job_join(call_job *cj, const call_input *input)
{
    job *j = &cj->job;
    const view first = input->frames[0].colors;
    const int32_t colors = first.count;
    if (frames_adjoining(input->frames, input->count) == input->count)
        return view_share((view){first.pixels, first.first, colors * input->count});
    if (!job_ok(j))
        return (view){0};

    const imf_buffer *like = &first.pixels->layout;
    const view all =
        view_new(j->queue, like->type, like->width, like->height, colors * input->count, &j->err);
    buffer_set buffers;
    if (is_shuffled(input, &buffers)) {
        for (int i = 0; job_ok(j) && i < buffers.count; i++)
            pick_slices(cj, input, buffers.items[i], all);
        return all;
    }
    for (int32_t i = 0, count; job_ok(j) && i < input->count; i += count) {
        count = frames_adjoining(input->frames + i, input->count - i);
        const view from = input->frames[i].colors;
        const imf_buffer source =
            call_job_lend(cj, (view){from.pixels, from.first, colors * count}, false);
        const imf_buffer target =
            call_job_lend(cj, (view){all.pixels, colors * i, colors * count}, true);
        imf_copy(&j->abi, target, source);
        imf_release(&j->abi, source);
        imf_release(&j->abi, target);
    }
    return all;
}

imf_buffer call_job_pick_color(const call_job *cj, imf_buffer planes, int32_t colors)
{
    if (!cj->call->node->plan.volume || !planes.data)
        return planes;
    imf_buffer picked = imf_plane(planes, cj->job.abi.color % colors);
    picked.stride *= colors;
    picked.depth = planes.depth / colors;
    return picked;
}

static void require_exact_labels(job *j, imf_buffer labels)
{
    const program *filters = j->program;
    j->program = pixel_ops_program();
    const display_range range = pixel_ops_measure_range(j, labels);
    j->program = filters;
    if (job_ok(j) && fmax(-range.low, range.high) >= IMF_EXACT_INTEGER_LIMIT)
        imf_fail(&j->abi, IMF_ERR_USAGE,
                 "the labels reach %.0f, and from %d on they cannot be told apart; number them "
                 "from 1",
                 fmax(-range.low, range.high), IMF_EXACT_INTEGER_LIMIT);
}

static bool fetch_frame(call_job *cj, const edge *e, int32_t index, frame *out)
{
    call *c = cj->call;
    const call_input *input = e ? &c->inputs[e - c->node->edges] : NULL;
    const bool is_one_slice = e && imf_slice_count(e->shape) == 1;
    const bool is_joined = input && input->count > 1 && !is_one_slice && index == input->first &&
                           node_joins_slices(c->node);
    if (is_joined || (input && input->count > 0 && c->node->plan.volume)) {
        *out = (frame){.colors = call_job_join(cj, input)};
    } else if (input && input->count > 0 &&
               (is_one_slice || (input->count == 1 && index == input->first))) {
        *out = frame_share(input->frames);
    } else {
        lock_graph(cj);
        c->upstream_failed = !c->upstream->fetch(c, e, index, cj->queues, out, &cj->job.err);
        unlock_graph(cj, true);
        cj->has_fetched = true;
    }
    return job_ok(&cj->job);
}

static const edge *find_edge(const node *n, const imf_image *image)
{
    for (const edge *e = n->edges; e < n->edges + n->edge_count; e++)
        if (e->shape == image)
            return e;
    return NULL;
}

static bool fetch(job *j, const imf_image *image, int32_t index, imf_buffer *colors,
                  imf_buffer *alpha)
{
    call_job *cj = (call_job *)j;
    const edge *e = find_edge(cj->call->node, image);
    if (!e && image != j->abi.chain_input)
        return fail(&j->err, IMF_ERR_FILTER, "imf_fetch: the image is not one of this job's");
    if (imf_slice_count(image) == 1)
        index = 0;
    if (index < 0 || index >= imf_slice_count(image))
        return fail(&j->err, IMF_ERR_FILTER, "imf_fetch: there is no slice %d among %d", index,
                    imf_slice_count(image));

    frame f = {0};
    if (fetch_frame(cj, e, index, &f)) {
        *colors = call_job_lend(cj, f.colors, false);
        if (e && e->matches_input)
            *colors = call_job_pick_color(cj, *colors, image->colors);
        if (alpha)
            *alpha = call_job_lend(cj, f.alpha, false);
        if (e && e->is_labels && (image->flags & IMF_IMAGE_WIDE_INTEGERS))
            require_exact_labels(j, *colors);
    }
    frame_release(&f);
    return job_ok(j);
}

static void release_needed(call_job *cj)
{
    frames_release(cj->needed.frames, cj->needed.count);
    free(cj->needed.frames);
    cj->needed = (call_input){0};
}

static bool fetch_needed(job *j, int32_t from, imf_buffer *colors)
{
    call_job *cj = (call_job *)j;
    call *c = cj->call;
    const node *n = c->node;
    if (!n->plan.whole_stack || n->edges->pattern != READS_DECLARED || c->scan != NO_SCAN)
        return fail(&j->err, IMF_ERR_FILTER,
                    "imf_fetch_needed: it is for a whole_stack filter's run(), with needs()");
    if (from < 0 || from >= reads_of(n, n->edges, c->slice).count || (from > 0 && c->count > 1))
        return fail(&j->err, IMF_ERR_FILTER, "imf_fetch_needed: this call cannot start from %d",
                    from);

    call_input *held = &cj->needed;
    if (from < held->first || from - held->first >= held->count) {
        release_needed(cj);
        lock_graph(cj);
        c->upstream_failed = !c->upstream->fetch_needed(c, from, cj->queues, held, &j->err);
        unlock_graph(cj, true);
        cj->has_fetched = true;
    }
    if (!job_ok(j))
        return false;
    if (c->count > 1) {
        view all = call_job_join(cj, held);
        *colors = call_job_lend(cj, all, false);
        view_release(&all);
    } else {
        const int32_t passed = from - held->first;
        const spaced_view some =
            frames_evenly_spaced(held->frames + passed, held->count - passed, 1);
        *colors = spaced_planes(some, call_job_lend(cj, some.span, false));
    }
    return job_ok(j);
}

static bool opening_range(job *j, const imf_image *image, int32_t channel, imf_range *range)
{
    call_job *cj = (call_job *)j;
    call *c = cj->call;
    const edge *e = find_edge(c->node, image);
    if (!(c->node->plan.range & IMF_RANGE_OPENING))
        return fail(&j->err, IMF_ERR_FILTER, "imf_opening_range: the plan lacks IMF_RANGE_OPENING");
    if (!e || channel < 0 || channel >= image->channels)
        return fail(&j->err, IMF_ERR_FILTER, "imf_opening_range: this job has no such channel");

    channel %= e->from->info.shape.channels;
    const display_range *found = &e->from->ranges[channel].opening;
    lock_graph(cj);
    const bool was_known = found->known;
    if (!was_known)
        c->upstream_failed = !c->upstream->opening_range(c, e->from, channel, cj->queues, &j->err);
    *range = (imf_range){found->low, found->high};
    unlock_graph(cj, !was_known);
    return job_ok(j);
}

static bool add_rows(job *j, const imf_cell *cells, int64_t rows)
{
    call_job *cj = (call_job *)j;
    call *c = cj->call;
    table *t = c->node->table;
    if (!(j->abi.wants & IMF_WANT_TABLE) || t->sink_count == 0 || rows <= 0)
        return true;
    if (!c->streams_rows)
        return table_hold(t, c->slices[cj->place], cells, rows, &j->err);

    /* A call that is repeated on the CPU makes again the rows that have been written. */
    cj->rows_seen += rows;
    const int64_t fresh = cj->rows_seen - c->rows_streamed;
    if (fresh <= 0)
        return true;
    c->rows_streamed = cj->rows_seen;
    c->upstream_failed = !table_write(t, cells + (rows - fresh) * t->column_count, fresh, &j->err);
    return job_ok(j);
}

/* Moves the job's notes to the slice that they are about. */
static void keep_notes(call_job *cj)
{
    job *j = &cj->job;
    if (!job_ok(j) || j->note_count == 0)
        return;
    const size_t bytes = (size_t)j->note_count * sizeof(job_note);
    slice_notes *kept = malloc(sizeof *kept + bytes);
    if (!kept) {
        (void)fail_memory(&j->err);
        return;
    }
    kept->count = j->note_count;
    memcpy(kept->notes, j->notes, bytes);
    free(cj->call->findings[cj->place].notes);
    cj->call->findings[cj->place].notes = kept;
    j->note_count = 0;
}

/* Moves on to a later slice. A range that was set holds for those that are passed over too. */
static void advance_to(call_job *cj, int32_t place)
{
    keep_notes(cj);
    for (; cj->place < place; cj->place++)
        cj->call->findings[cj->place].range = cj->job.facts.range;
    cj->job.facts.range = (display_range){0};
}

static bool begin_plane(job *j, int32_t z)
{
    call_job *cj = (call_job *)j;
    const int32_t place = z / j->abi.in->colors * node_split(cj->call->node);
    if (z < 0 || place < cj->place || place >= cj->call->count)
        return fail(&j->err, IMF_ERR_FILTER,
                    "imf_begin_plane: plane %d is not in src, or is of an earlier slice", z);
    if (place != cj->place)
        advance_to(cj, place);
    return job_ok(j);
}

static bool alloc_lasting(job *j, int32_t slot, imf_buffer *buffer)
{
    call_job *cj = (call_job *)j;
    view *lasting = &cj->call->node->lasting[slot];
    lock_graph(cj);
    const bool is_new = !lasting->pixels;
    if (is_new)
        *lasting =
            view_new(j->queue, buffer->type, buffer->width, buffer->height, buffer->depth, &j->err);
    const imf_buffer held = call_job_lend(cj, *lasting, true);
    if (is_new && held.data)
        imf_fill(&j->abi, held, 0);
    if (is_new && !job_ok(j))
        view_release(lasting);
    /* The filter may write to this copy, which would leave the other out of date. */
    view_drop_copy(*lasting, j->abi.device == IMF_DEVICE_CPU ? IMF_DEVICE_CUDA : IMF_DEVICE_CPU);
    unlock_graph(cj, is_new);

    if (!job_ok(j))
        return false;
    if (held.type != buffer->type || held.width != buffer->width || held.height != buffer->height ||
        held.depth != buffer->depth)
        return fail(&j->err, IMF_ERR_FILTER,
                    "imf_alloc_lasting: slot %d was made with another type or size", slot);
    *buffer = held;
    return true;
}

static uint32_t wants_of(const call *c)
{
    const node *n = c->node;
    if (c->scan != NO_SCAN)
        return 0;
    const bool is_channels_first = c->slice < n->info.shape.channels;
    uint32_t wants = 0;
    if (n->table && c->is_first)
        wants |= IMF_WANT_TABLE;
    if (n->image_wanted || !n->table)
        wants |= IMF_WANT_IMAGE;
    if (is_channels_first && (n->range_wanted || n->run->stores_ranges))
        wants |= IMF_WANT_RANGE;
    return wants;
}

void call_job_begin(call_job *cj, call *c, queues *q, queue *on)
{
    static const job_services services = {fetch,         fetch_needed, add_rows,
                                          alloc_lasting, begin_plane,  opening_range};
    const node *n = c->node;
    cj->call = c;
    cj->queues = q;
    cj->place = 0;
    cj->rows_seen = 0;
    cj->has_fetched = false;
    cj->needed = (call_input){0};

    job *j = &cj->job;
    job_init(j, n->setup.filter, n->setup.abi.params, n->setup.host_memory);
    j->setup = &n->setup;
    j->program = pixel_ops_program();
    j->cancel = n->run->options.cancel;
    j->queue = on;
    j->services = &services;

    imf_job *abi = &j->abi;
    *abi = n->setup.abi;
    abi->wants = wants_of(c);
    abi->slice = c->slice;
    abi->slices = (imf_slices){c->slice, c->count > 1 ? c->slices[1] - c->slice : 1, c->count};
    abi->scan = c->scan > 0 ? c->scan : 0;
    abi->device = on->device->kind;
    abi->max_shared_bytes = on->device->gpu.max_shared_bytes;
    abi->cuda_device = abi->device == IMF_DEVICE_CUDA ? q->devices->options.gpu.index : 0;
    abi->cuda_stream = on->stream;
    abi->range_low = c->range.low;
    abi->range_high = c->range.high;
    abi->volume_depth = n->plan.volume ? volume_depth(abi->in) : 0;
    abi->src_z = c->part.src_z;
    abi->dst_z = c->part.dst_z;
}

bool call_job_finish(call_job *cj, error *err)
{
    /* A fetched slice may be this job's alone by now, and its memory must not go to another stream
     * while kernels still read it. */
    if (cj->has_fetched && cj->call->node->run->is_threaded && job_ok(&cj->job))
        queues_wait(cj->queues, &cj->job.err);
    advance_to(cj, cj->call->count);
    release_needed(cj);
    return job_finish(&cj->job, err);
}
