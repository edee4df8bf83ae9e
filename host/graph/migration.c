#include "graph/migration.h"

#include "base/log.h"
#include "graph/attempt.h"

typedef struct timed_call {
    work_meter meter;
    const call *call;
    queues *queues;
    bool wants_gpu;
} timed_call;

static bool may_migrate(const node *n)
{
    return n->run->queues->choice == DEVICE_AUTO && node_runs_code(n) && !node_needs_gpu(n) &&
           !n->run->is_threaded;
}

/* The bytes that cross the bus if this node alone is on the other device. */
static double bytes_moved(const node *n)
{
    const imf_image *in = node_input(n);
    return image_slice_bytes(in) * imf_slice_count(in) +
           image_slice_bytes(&n->info.shape) * node_slices(n);
}

static bool gpu_is_slower(const node *n, const device *gpu, double work)
{
    const bool in_doubles = (n->plan.flags & IMF_PLAN_DOUBLES) != 0;
    return devices_gpu_is_slower(&gpu->gpu, work, in_doubles, bytes_moved(n));
}

bool migration_is_timing(const node *n)
{
    return n->lacks_estimate && !n->wants_gpu && may_migrate(n) &&
           n->filter->plugin->program.module_count > 0;
}

static bool should_stay_on_cpu(work_meter *meter, double expected_ns)
{
    timed_call *t = (timed_call *)meter;
    node *n = t->call->node;
    devices *d = t->queues->devices;
    const double slice_ns = expected_ns / (n->timed_slices + t->call->count);
    const double work = slice_ns * (node_slices(n) - n->timed_slices);
    const gpu_estimate estimate = {.work = work, .bytes = bytes_moved(n)};
    if (!n->lacks_estimate || !devices_favour_gpu(d, DEVICE_AUTO, &estimate))
        return true;

    /* The question is settled now, whether or not there is a GPU that can take the work. */
    n->lacks_estimate = false;
    n->plan.work = slice_ns;
    error why;
    device *gpu = devices_gpu(d, &why);
    if (!gpu) {
        n->outcome.why_cpu = arena_strdup(&n->run->plan_memory, why.message);
        return true;
    }
    t->wants_gpu = !gpu_is_slower(n, gpu, work);
    return !t->wants_gpu;
}

bool migration_attempt_timed(call *c, queues *q, error *err)
{
    node *n = c->node;
    timed_call t = {.meter = {n->timed_ns, should_stay_on_cpu}, .call = c, .queues = q};
    /* The meter is on a queue of this call's own, so it sees nothing of the nodes that it reads. */
    queue cpu = {.device = q->cpu.device, .meter = &t.meter};
    const bool is_done = attempt_call(c, q, &cpu, err);
    n->timed_ns = t.meter.spent_ns;
    n->timed_slices += c->count;
    if (n->timed_ns >= LEAST_METERED_NS || n->timed_slices >= node_slices(n))
        n->lacks_estimate = false;
    if (!t.wants_gpu)
        return is_done;

    log_line(LOG_VERBOSE, "%s moves to the GPU: a slice would take one core about %.0f ms",
             n->filter->abi.name, n->plan.work / 1e6);
    n->wants_gpu = n->run->wants_gpu = true;
    n->outcome.why_cpu = NULL;
    err->status = IMF_OK;
    return true;
}

void migration_leave_slow_gpu(node *n, queues *q)
{
    if (!n->wants_gpu || n->has_weighed_gpu || !may_migrate(n))
        return;
    n->has_weighed_gpu = true;
    error unreported;
    const queue *gpu = queues_gpu(q, &unreported);
    if (!gpu || !gpu_is_slower(n, gpu->device, n->plan.work * node_slices(n)))
        return;
    n->wants_gpu = false;
    n->run->is_all_on_gpu = false;
    n->outcome.why_cpu = "this GPU would be slower than the CPU";
    if (n->plan.flags & IMF_PLAN_DOUBLES)
        n->outcome.why_cpu = "this GPU would be slower than the CPU, in double precision";
}
