#include "device/device.h"

#include <string.h>

bool queue_open(queue *q, device *d, error *err)
{
    *q = (queue){.device = d};
    if (!d->ops->open_queue(q, err)) {
        q->device = NULL;
        return false;
    }
    return true;
}

void queue_close(queue *q)
{
    if (q->device)
        q->device->ops->close_queue(q);
    q->device = NULL;
}

block *queue_alloc(queue *q, size_t bytes, error *err)
{
    return pool_take(&q->device->memory, bytes, q->stream, err);
}

void queue_remember(queue *q, const char *filter, const char *kernel)
{
    for (int i = 0; i < q->history_length; i++)
        if (q->history[i].kernel == kernel && q->history[i].filter == filter)
            return;
    if (q->history_length == QUEUE_HISTORY)
        memmove(q->history, q->history + 1, (size_t)--q->history_length * sizeof q->history[0]);
    q->history[q->history_length].filter = filter;
    q->history[q->history_length++].kernel = kernel;
}
