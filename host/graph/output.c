#include "graph/output.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/numbers.h"

#include <string.h>

output *output_add(node *n, image_sink *sink, error *err)
{
    arena *memory = &n->run->plan_memory;
    const size_t group = (size_t)smaller(n->run->group_size, node_slices(n));
    const output o = {
        .next = n->outputs,
        .node = n,
        .sink = sink,
        .ranges = arena_alloc(memory, (size_t)n->info.shape.channels, sizeof(display_range)),
        .staged = arena_alloc(memory, group, sizeof(frame)),
        .writing = arena_alloc(memory, group, sizeof(frame))};
    output *added = o.ranges && o.staged && o.writing ? arena_copy(memory, &o, sizeof o) : NULL;
    if (added)
        n->outputs = added;
    else
        (void)fail_memory(err);
    return added;
}

static slice_facts facts_of(const output *o, const frame *f)
{
    const pixels *colors = f->colors.pixels;
    slice_facts facts = {.range = o->ranges[0], .palette_size = colors->palette_size};
    if (o->node->info.shape.channels > 1 && o->ranges[0].known)
        facts.channel_ranges = o->ranges;
    memcpy(facts.palette, colors->palette, sizeof facts.palette);
    return facts;
}

static void write_group(void *context)
{
    output *o = context;
    for (const frame *f = o->writing; f < o->writing + o->writing_count; f++) {
        const slice on_host = frame_on(f, IMF_DEVICE_CPU);
        const slice_facts facts = facts_of(o, f);
        if (!o->sink->write(o->sink, &on_host, &facts, &o->write_error))
            return;
    }
}

bool output_wait(output *o, error *err)
{
    const double start = clock_ms();
    background_wait(&o->writer);
    o->node->run->write_ms += clock_ms() - start;
    for (int32_t i = 0; i < o->writing_count; i++)
        o->writing[i].colors.pixels->host_readers--;
    frames_release(o->writing, o->writing_count);
    o->writing_count = 0;
    if (o->write_error.status != IMF_OK)
        *err = o->write_error;
    return o->write_error.status == IMF_OK;
}

/* Only an image of one slice is encoded there, so no other is being written meanwhile. */
static codec_outcome write_from_gpu(output *o, const frame *f, queues *q, error *err)
{
    image_sink *sink = o->sink;
    run *r = o->node->run;
    const bool gains = sink->write_from_device && devices_codec_gain(sink->device_saving_ns) > 0;
    if (!gains || !r->codes_on_gpu || node_slices(o->node) > 1)
        return CODEC_DECLINED;
    error ignored;
    queue *gpu = queues_gpu(q, &ignored);
    if (!gpu || !frame_bring(f, q, IMF_DEVICE_CUDA, &ignored))
        return CODEC_DECLINED;

    const double start = clock_ms();
    const slice from = frame_on(f, IMF_DEVICE_CUDA);
    const slice_facts facts = facts_of(o, f);
    const codec_device on = {gpu, &q->cpu.device->memory};
    const codec_outcome outcome = sink->write_from_device(sink, &from, &facts, &on, err);
    r->write_ms += clock_ms() - start;
    if (outcome == CODEC_DONE)
        log_line(LOG_VERBOSE, "%s: encoded on %s", run_input_name(r), gpu->device->name);
    return outcome;
}

static bool write_staged(output *o, int32_t count, queues *q, error *err)
{
    const codec_outcome on_gpu = write_from_gpu(o, o->staged, q, err);
    if (on_gpu != CODEC_DECLINED)
        return on_gpu == CODEC_DONE;
    for (int32_t i = 0; i < count; i++)
        if (!frame_bring(&o->staged[i], q, IMF_DEVICE_CPU, err))
            return false;
    if (!output_wait(o, err))
        return false;
    for (int32_t i = 0; i < count; i++) {
        o->writing[i] = frame_share(&o->staged[i]);
        o->writing[i].colors.pixels->host_readers++;
    }
    o->writing_count = count;

    const double start = clock_ms();
    if (o->is_only && o->next_slice == node_slices(o->node))
        write_group(o);
    else
        background_start(&o->writer, write_group, o);
    o->node->run->write_ms += clock_ms() - start;
    return true;
}

/* Takes up to a group of the slices that are due out of the cache. */
static int32_t stage(output *o)
{
    node *n = o->node;
    int32_t count = 0;
    while (count < n->run->group_size && o->next_slice < node_slices(n) &&
           cache_has(&n->cache, o->next_slice)) {
        o->staged[count++] = cache_get(&n->cache, o->next_slice);
        cache_count_read(&n->cache, o->next_slice++);
    }
    return count;
}

bool output_advance(output *o, queues *q, error *err)
{
    for (int32_t count; o->is_ready && (count = stage(o)) > 0;) {
        bool ok = true;
        if (o->frames)
            ok = o->frames->write(o->frames, o->staged, count, q, err);
        else if (o->sink)
            ok = write_staged(o, count, q, err);
        frames_release(o->staged, count);
        if (!ok)
            return false;
    }
    return true;
}
