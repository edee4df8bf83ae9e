#include "host/fake_gpu.h"

#include "device/cpu/cpu.h"
#include "device/ladder.h"
#include "device/launch.h"

#include <string.h>

static fake_gpu fake;
static const device_ops *cpu_ops;

static bool wait_for(queue *q, error *err)
{
    for (int i = 0; fake.faulting_kernel && i < q->history_length; i++)
        if (strcmp(q->history[i].kernel, fake.faulting_kernel) == 0)
            q->device->lost = true;
    if (q->device->lost)
        return fail(err, IMF_ERR_FILTER, "a fault");
    q->history_length = 0;
    q->waits++;
    return true;
}

static bool copy(queue *q, const imf_buffer *to, const imf_buffer *from, copy_direction direction,
                 block *host_block, error *err)
{
    fake.operations++;
    fake.image_uploads += direction == COPY_TO_DEVICE && to->height > 1;
    fake.image_downloads += direction == COPY_TO_HOST && to->height > 1;
    return cpu_ops->copy(q, to, from, direction, host_block, err) &&
           (direction != COPY_TO_HOST || wait_for(q, err));
}

static bool run_launch(queue *q, const launch *l, error *err)
{
    fake.operations++;
    fake.extremes_launches += strcmp(l->kernel->name, "partial_extremes") == 0;
    queue_remember(q, l->filter, l->kernel->name);
    return cpu_ops->launch(q, l, err);
}

static const ladder *load(device *d, const program *p)
{
    (void)d, (void)p;
    static const imf_module cubin = {.kind = IMF_MODULE_CUBIN, .target = "sm_90"};
    static ladder result;
    result.chosen = fake.has_no_module ? NULL : &cubin;
    return &result;
}

static void close_queue(queue *q)
{
    (void)q;
}

static bool order(queue *q, void *stream, stream_order which, error *err)
{
    (void)q, (void)stream, (void)which, (void)err;
    return true;
}

static bool wait_for_all(device *d, error *err)
{
    (void)d, (void)err;
    return true;
}

fake_gpu *fake_gpu_install(devices *both)
{
    static device_ops ops;
    device *d = cpu_device_open();
    cpu_ops = d->ops;
    ops = (device_ops){.copy = copy,
                       .fill = cpu_ops->fill,
                       .launch = run_launch,
                       .wait = wait_for,
                       .close = cpu_ops->close,
                       .open_queue = cpu_ops->wait,
                       .close_queue = close_queue,
                       .load = load,
                       .order = order,
                       .wait_for_all = wait_for_all};
    d->ops = &ops;
    d->kind = IMF_DEVICE_CUDA;
    d->gpu = (gpu_facts){
        .multiprocessors = 132, .clock_ghz = 2, .double_slowdown = 2, .max_shared_bytes = 48 << 10};
    d->memory.limit = both->options.gpu.memory_limit;
    snprintf(d->name, sizeof d->name, "cuda:0");
    both->gpu = d;
    both->gpu_asked_for = true;
    fake = (fake_gpu){0};
    return &fake;
}
