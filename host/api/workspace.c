#include "api/workspace.h"

#include <stdlib.h>

/* The spare memory that is kept between runs: a fraction of the GPU's, and bytes of the host's. */
enum { GPU_SHARE_DIVISOR = 16, HOST_SHARE_BYTES = 1 << 30, CGROUP_SHARE_DIVISOR = 8 };

/* A block's `stream` points here while any of the caller's streams may be using it. */
static char callers_streams;

typedef struct idle_queues {
    queues queues;
    struct idle_queues *next;
} idle_queues;

workspace *workspace_open(const device_options *options, error *err)
{
    workspace *w = calloc(1, sizeof *w);
    if (!w) {
        (void)fail_memory(err);
        return NULL;
    }
    if (!devices_open(&w->devices, options, err)) {
        free(w);
        return NULL;
    }
    pthread_mutex_init(&w->lock, NULL);
    return w;
}

void workspace_close(workspace *w)
{
    while (w->idle) {
        idle_queues *closed = w->idle;
        w->idle = closed->next;
        queues_close(&closed->queues);
        free(closed);
    }
    devices_close(&w->devices);
    pthread_mutex_destroy(&w->lock);
    free(w);
}

queues *workspace_borrow(workspace *w, error *err)
{
    pthread_mutex_lock(&w->lock);
    idle_queues *taken = w->idle;
    if (taken)
        w->idle = taken->next;
    pthread_mutex_unlock(&w->lock);
    if (taken)
        return &taken->queues;

    taken = malloc(sizeof *taken);
    if (!taken) {
        (void)fail_memory(err);
        return NULL;
    }
    taken->queues = queues_open(&w->devices);
    return &taken->queues;
}

void workspace_return(workspace *w, queues *q)
{
    idle_queues *returned = (idle_queues *)q;
    pthread_mutex_lock(&w->lock);
    returned->next = w->idle;
    w->idle = returned;
    pthread_mutex_unlock(&w->lock);
}

void workspace_lend(block *b)
{
    b->stream = &callers_streams;
}

/* Blocks are claimed before the wait, since one that is let go later may be read later too. */
bool workspace_follow_stream(queues *q, void *stream, error *err)
{
    queue *gpu = queues_gpu(q, err);
    if (!gpu)
        return false;
    device *d = gpu->device;
    if (pool_pass_on(&d->memory, &callers_streams, gpu->stream))
        return d->ops->wait_for_all(d, err); /* the caller's stream among them */
    return d->ops->order(gpu, stream, QUEUE_AFTER_STREAM, err);
}

void workspace_trim(workspace *w, bool keeps_share)
{
    pool *host = &w->devices.cpu->memory;
    size_t host_share = HOST_SHARE_BYTES;
    if (host->limit && host->limit / CGROUP_SHARE_DIVISOR < host_share)
        host_share = host->limit / CGROUP_SHARE_DIVISOR;
    pool_trim(host, keeps_share ? host_share : 0);

    device *gpu = devices_started_gpu(&w->devices);
    if (gpu)
        pool_trim(&gpu->memory, keeps_share ? gpu->gpu.memory / GPU_SHARE_DIVISOR : 0);
}
