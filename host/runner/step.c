/* Makes one slice of one step's output, on the GPU or failing that on the CPU. */
#include "runner/step.h"

#include "runner/attempt.h"

static bool try_on_gpu(attempt *a, int32_t index, frame *out, error *err)
{
    step *s = a->step;
    queue *q = lane_gpu(a->pipeline->request.lane, err);
    if (!q)
        return false;

    const program *code = &s->filter->plugin->program;
    s->outcome.device = q->device->name;
    s->outcome.module = (module_label){"none"};
    if (s->filter->abi.run) {
        s->outcome.ladder = q->device->ops->load(q->device, code);
        if (!s->outcome.ladder)
            return fail_memory(err);
        if (!s->outcome.ladder->chosen)
            return ladder_fail(s->outcome.ladder, code, q->device, err);
        s->outcome.module = module_label_of(s->outcome.ladder->chosen);
    }
    return attempt_on(a, q, index, out, err);
}

static bool cpu_may_stand_in(const attempt *a, const error *why)
{
    const lane *l = a->pipeline->request.lane;
    return (why->status == IMF_ERR_DEVICE || why->status == IMF_ERR_MEMORY) &&
           !a->upstream_failed && l->engine->options.device != DEVICE_CUDA &&
           !step_needs_gpu(a->step) && !lane_gpu_is_lost(l);
}

static bool run_step(attempt *a, int32_t index, frame *out, error *err)
{
    step *s = a->step;
    lane *l = a->pipeline->request.lane;
    if (s->wants_gpu) {
        if (try_on_gpu(a, index, out, err))
            return true;
        if (!cpu_may_stand_in(a, err))
            return false;
        if (l->engine->gpu) /* if not, the engine has said all there is to say */
            engine_tell_fallback(l->engine, s->filter->abi.name, err);
        s->outcome.why_cpu = arena_strdup(&a->pipeline->memory, err->message);
        s->wants_gpu = false;
        err->status = IMF_OK;
    }
    s->outcome.device = l->cpu.device->name;
    s->outcome.module = (module_label){"cpu"};
    return attempt_on(a, &l->cpu, index, out, err);
}

/* Not inlined: an attempt is large, and step_produce recurses through the whole chain. */
__attribute__((noinline)) static bool run_attempts(pipeline *p, step *s, frame *in, int32_t index,
                                                   frame *out, error *err)
{
    attempt a = {.pipeline = p, .step = s, .in = in};
    if (run_step(&a, index, out, err))
        return true;
    /* A fault shows up late, so pipeline_run finds whom to blame for it. */
    return !a.upstream_failed && !lane_gpu_is_lost(p->request.lane) && step_fail(p, s, err);
}

bool step_produce(pipeline *p, int step_at, int32_t index, frame *out, error *err)
{
    *out = (frame){0};
    if (step_at < 0) {
        if (!input_frame(p->request.input, index, out, err))
            return false;
        /* Each slice of a stack starts from its own extremes, whatever the file stores. */
        if (imf_slice_count(&p->steps[0].in->shape) == 1)
            out->range = out->facts.range;
        return true;
    }

    frame in = {0};
    step *s = &p->steps[step_at];
    if (!s->plan.whole_stack && !step_produce(p, step_at - 1, index, &in, err))
        return false;
    const bool made = run_attempts(p, s, &in, index, out, err);
    frame_release(&in);
    return made;
}
