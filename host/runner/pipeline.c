/* Draws each slice through a planned chain, writing one while the next is filtered. */
#include "runner/step.h"

#include "base/clock.h"
#include "base/text.h"

typedef struct writer {
    image_sink *sink;
    background task;
    frame frame;
    slice pixels;
    error err;
} writer;

static void write_frame(void *context)
{
    writer *w = context;
    w->sink->write(w->sink, &w->pixels, &w->frame.facts, &w->err);
}

static bool wait_for_writer(pipeline *p, writer *w, error *err)
{
    const double start = clock_ms();
    background_wait(&w->task);
    p->write_ms += clock_ms() - start;
    frame_release(&w->frame);
    if (w->err.status != IMF_OK)
        *err = w->err;
    return w->err.status == IMF_OK;
}

/* Takes the frame. */
static bool write_behind(pipeline *p, writer *w, frame *f, bool is_last, error *err)
{
    slice on_host;
    if (!frame_to_host(f, p->request.lane, &on_host, err) || !wait_for_writer(p, w, err)) {
        frame_release(f);
        return false;
    }
    w->frame = *f;
    w->pixels = on_host;

    const double start = clock_ms();
    if (is_last)
        write_frame(w);
    else
        background_start(&w->task, write_frame, w);
    p->write_ms += clock_ms() - start;
    return true;
}

static bool run_pass(pipeline *p, int last_step, image_sink *sink, error *err)
{
    bool range_wanted = false;
    for (step *s = &p->steps[last_step]; s >= p->steps; s--) {
        s->range_wanted = range_wanted;
        range_wanted = (s->plan.range & IMF_RANGE_READ) ||
                       (range_wanted && !(s->plan.range & IMF_RANGE_RESET));
    }

    writer w = {.sink = sink};
    const int32_t slices = p->steps[last_step].outcome.slices;
    bool ok = true;
    for (int32_t i = 0; ok && i < slices; i++) {
        frame f;
        ok = step_produce(p, last_step, i, &f, err);
        if (ok && sink)
            ok = write_behind(p, &w, &f, i + 1 == slices, err);
        else
            frame_release(&f);
    }
    error later;
    return wait_for_writer(p, &w, ok ? err : &later) && ok;
}

/* A whole-stack filter may skip or reorder the slices before it, and the table must not. */
static bool table_needs_own_pass(const pipeline *p)
{
    for (int i = p->request.chain->table_step + 1; i < p->step_count; i++)
        if (p->steps[i].plan.whole_stack)
            return true;
    return !(p->outputs.wants & IMF_WANT_IMAGE);
}

static bool run_passes(pipeline *p, error *err)
{
    const int table_step = p->request.chain->table_step;
    p->table_pass = (p->outputs.wants & IMF_WANT_TABLE) && table_step >= 0;
    if (p->table_pass && table_needs_own_pass(p)) {
        if (!run_pass(p, table_step, NULL, err))
            return false;
        p->table_pass = false;
    }
    if ((p->outputs.wants & IMF_WANT_IMAGE) &&
        !run_pass(p, p->step_count - 1, p->outputs.sink, err))
        return false;

    queue *gpu = &p->request.lane->gpu;
    return !gpu->device || gpu->device->ops->wait(gpu, err);
}

static bool blame_fault(const pipeline *p, error *err)
{
    const queue *gpu = &p->request.lane->gpu;
    for (int i = 0; i < gpu->history_length; i++)
        text_append(err->message, sizeof err->message, "%skernel %s of %s",
                    i ? ", " : "; launched since the last wait: ", gpu->history[i].kernel,
                    gpu->history[i].filter);
    err->status = IMF_ERR_FILTER;
    return fail_within(err, "%s", input_source(p->request.input)->name);
}

bool pipeline_run(pipeline *p, const pipeline_outputs *outputs, error *err)
{
    p->outputs = *outputs;
    p->table = (table_writer){.out = outputs->table,
                              .chain = p->request.chain,
                              .file = outputs->table_file,
                              .swept_value = p->request.swept_value};
    return run_passes(p, err) || (lane_gpu_is_lost(p->request.lane) && blame_fault(p, err));
}

double pipeline_write_ms(const pipeline *p)
{
    return p->write_ms;
}

const step_outcome *pipeline_outcome(const pipeline *p, int step_at)
{
    return &p->steps[step_at].outcome;
}
