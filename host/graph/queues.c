#include "graph/queues.h"

#include "base/text.h"

#include <stdlib.h>

queues queues_open(devices *d)
{
    return (queues){.devices = d, .choice = d->options.device, .cpu = {.device = d->cpu}};
}

void queues_close(queues *q)
{
    for (int i = 0; i < q->helper_count; i++)
        queue_close(&q->helpers[i].gpu);
    free(q->helpers);
    q->helpers = NULL;
    q->helper_count = 0;
    queue_close(&q->gpu);
}

queue *queues_gpu(queues *q, error *err)
{
    if (q->gpu.device)
        return &q->gpu;
    device *gpu = devices_gpu(q->devices, err);
    if (!gpu || !queue_open(&q->gpu, gpu, err))
        return NULL;
    return &q->gpu;
}

bool queues_wait(queues *q, error *err)
{
    if (!q->gpu.device)
        return true;
    return q->gpu.device->ops->wait(&q->gpu, err);
}

bool queues_blame_fault(const queues *q, const char *input, error *err)
{
    const queue *gpu = &q->gpu;
    if (!queues_gpu_is_lost(q))
        return false;
    for (int i = 0; i < gpu->history_length; i++)
        text_append(err->message, sizeof err->message, "%skernel %s of %s",
                    i ? ", " : "; launched since the last wait: ", gpu->history[i].kernel,
                    gpu->history[i].filter);
    err->status = gpu->device->lost_to_watchdog ? IMF_ERR_DEVICE : IMF_ERR_FILTER;
    return fail_within(err, "%s", input);
}

bool queues_add_helpers(queues *q, int count)
{
    if (count <= q->helper_count)
        return true;
    queues *helpers = reallocarray(q->helpers, (size_t)count, sizeof *helpers);
    if (!helpers)
        return false;
    q->helpers = helpers;
    while (q->helper_count < count)
        helpers[q->helper_count++] = queues_open(q->devices);
    return true;
}
