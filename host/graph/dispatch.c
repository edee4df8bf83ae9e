#include "graph/dispatch.h"

#include "base/numbers.h"
#include "base/parallel.h"
#include "graph/attempt.h"
#include "graph/migration.h"
#include "graph/table.h"

/* The GPU's queue, with the filter's module loaded. */
static queue *prepare_gpu(node *n, queues *q, error *err)
{
    queue *gpu = queues_gpu(q, err);
    if (!gpu)
        return NULL;
    const program *code = &n->filter->plugin->program;
    step_outcome *outcome = &n->outcome;
    outcome->device = gpu->device->name;
    outcome->module = (module_label){"none"};
    if (!node_runs_code(n))
        return gpu;

    outcome->ladder = gpu->device->ops->load(gpu->device, code);
    if (!outcome->ladder) {
        (void)fail_memory(err);
        return NULL;
    }
    if (!outcome->ladder->chosen) {
        ladder_fail(outcome->ladder, code, gpu->device, err);
        return NULL;
    }
    outcome->module = module_label_of(outcome->ladder->chosen);
    return gpu;
}

static queue *prepare_queue(node *n, queues *q, error *err)
{
    if (n->wants_gpu)
        return prepare_gpu(n, q, err);
    n->outcome.device = q->cpu.device->name;
    n->outcome.module = (module_label){"cpu"};
    return &q->cpu;
}

static bool cpu_may_stand_in(const call *c, const queues *q, const error *why)
{
    const bool is_gpus_trouble = why->status == IMF_ERR_DEVICE || why->status == IMF_ERR_MEMORY;
    return c->node->wants_gpu && is_gpus_trouble && !c->upstream_failed &&
           c->node->run->queues->choice != DEVICE_CUDA && !node_needs_gpu(c->node) &&
           !queues_gpu_is_lost(q);
}

static void move_to_cpu(node *n, queues *q, error *why)
{
    if (q->devices->gpu) /* a GPU that failed to start has had its own notice */
        devices_tell_fallback(q->devices, n->filter->abi.name, why);
    n->outcome.why_cpu = arena_strdup(&n->run->plan_memory, why->message);
    n->wants_gpu = false;
    n->lacks_estimate = false; /* or timing the node might send it back to the GPU */
    n->run->is_all_on_gpu = false;
    why->status = IMF_OK;
}

/* True if the call is done, or if its node has moved to the other device. */
static bool try_call(call *c, queues *q, error *err)
{
    migration_leave_slow_gpu(c->node, q);
    queue *on = prepare_queue(c->node, q, err);
    if (c->scan == NO_SCAN && migration_is_timing(c->node)) {
        if (migration_attempt_timed(c, q, err))
            return true;
    } else if (on && attempt_call(c, q, on, err)) {
        return true;
    }
    if (cpu_may_stand_in(c, q, err)) {
        move_to_cpu(c->node, q, err);
        return true;
    }
    /* A kernel's fault shows up late, so run_execute finds whom to blame for it. */
    if (c->upstream_failed || queues_gpu_is_lost(q))
        return false;
    return run_fail_at(c->node->run, c->node->step, err);
}

bool dispatch_scan(call *c, queues *q, error *err)
{
    return try_call(c, q, err);
}

typedef struct threaded_calls {
    call *calls;
    queues *caller;
    bool fills_cores;
    atomic_bool has_failed;
} threaded_calls;

/* A call that fails here is tried again by itself, which reports the error or falls back. */
static void call_on_thread(void *context, int64_t index, int32_t thread)
{
    threaded_calls *t = context;
    call *c = &t->calls[index];
    queues *q = thread == 0 ? t->caller : &t->caller->helpers[thread - 1];
    if (t->has_failed)
        return;
    error ignored;
    const bool was_alone = parallel_work_alone(t->fills_cores);
    queue *on = c->node->wants_gpu ? queues_gpu(q, &ignored) : &q->cpu;
    if (!on || !attempt_call(c, q, on, &ignored))
        t->has_failed = true;
    parallel_work_alone(was_alone);
}

static bool may_use_threads(const node *n)
{
    const run *r = n->run;
    if (r->is_threaded || r->options.one_slice_at_a_time || !node_runs_code(n) ||
        r->queues->devices->options.images_at_once > 1 || parallel_threads() == 1)
        return false;
    return n->filter->abi.state_size == 0 || (n->plan.flags & IMF_PLAN_REENTRANT);
}

/* Slices that a call fetches by itself are computed one at a time, so threads would only wait. */
static bool has_all_inputs(const call *c)
{
    for (int i = 0; i < c->node->edge_count; i++)
        if (c->inputs[i].count == 0)
            return false;
    return true;
}

static bool wait_for_helpers(queues *q, error *err)
{
    bool ok = queues_wait(q, err);
    for (queues *helper = q->helpers; helper < q->helpers + q->helper_count; helper++) {
        if (queues_wait(helper, err))
            continue;
        ok = false;
        for (int i = 0; i < helper->gpu.history_length; i++)
            queue_remember(&q->gpu, helper->gpu.history[i].filter, helper->gpu.history[i].kernel);
    }
    return ok;
}

/* Each thread has a stream of its own, so all the streams are drained before and after. */
static bool run_on_threads(call *calls, int32_t count, queues *q, error *err)
{
    node *n = calls->node;
    const int threads = parallel_threads();
    error ignored;
    migration_leave_slow_gpu(n, q);
    if (!prepare_queue(n, q, &ignored) || !queues_add_helpers(q, (int)smaller(threads, count) - 1))
        return true;
    if (!queues_wait(q, err))
        return false;

    threaded_calls t = {.calls = calls, .caller = q, .fills_cores = count >= threads};
    n->run->is_threaded = true;
    parallel_for(count, call_on_thread, &t);
    n->run->is_threaded = false;
    return wait_for_helpers(q, err);
}

static bool run_alone(call *c, queues *q, error *err)
{
    const node *n = c->node;
    c->streams_rows =
        n->table && n->table->next_slice == c->slice && (c->count == 1 || n->plan.volume);
    c->upstream_failed = false;
    while (!c->is_done)
        if (!try_call(c, q, err))
            return false;
    return true;
}

/* Whether a call's kernels take a GPU about as long as launching them does, or fill it. */
static bool is_light_on_gpu(const node *n)
{
    enum { MOST_NS_PER_SAMPLE = 4 };
    const imf_image *in = node_input(n);
    const double samples = (double)in->width * in->height * in->colors;
    return n->wants_gpu && n->plan.work <= MOST_NS_PER_SAMPLE * samples;
}

bool dispatch_runs(call *calls, int32_t count, queues *q, error *err)
{
    const node *n = calls->node;
    for (; count > 0 && migration_is_timing(n); count--)
        if (!run_alone(calls++, q, err))
            return false;
    /* Threads launch more slowly than one does, so light calls gain only if they wait for the GPU.
     * A single wait may be for something that all of them use. */
    for (int waiting = 0; count > 0 && waiting < 2 && is_light_on_gpu(n); count--) {
        const uint32_t waits = q->gpu.waits;
        if (!run_alone(calls++, q, err))
            return false;
        waiting += q->gpu.waits != waits;
    }
    /* A call that has many slices fills the device by itself. */
    if (count > 1 && calls->count == node_split(n) && may_use_threads(n) && has_all_inputs(calls) &&
        !run_on_threads(calls, count, q, err))
        return false;
    for (call *c = calls; c < calls + count; c++)
        if (!run_alone(c, q, err))
            return false;
    return true;
}
