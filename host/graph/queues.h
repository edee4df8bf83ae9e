/* One thread's queue on each device. */
#ifndef GRAPH_QUEUES_H
#define GRAPH_QUEUES_H

#include "graph/devices.h"

typedef struct queues {
    devices *devices;
    device_choice choice; /* starts as that of the devices, and may change between runs */
    queue cpu, gpu;
    /* Those of the threads that help this one with the slices of a stack. */
    struct queues *helpers;
    int helper_count;
} queues;

queues queues_open(devices *d);
void queues_close(queues *q); /* does nothing if it is zeroed */

/* The GPU's queue, made on first use. */
queue *queues_gpu(queues *q, error *err);

/* Waits for the GPU, if this thread has used it. That shows whether a kernel has faulted, and lets
 * other threads have the memory that this one gave back. */
bool queues_wait(queues *q, error *err);

/* Returns false. If the GPU is lost, it adds to a failure the kernels that may have caused it. */
bool queues_blame_fault(const queues *q, const char *input, error *err);

/* Makes sure of `count` helpers. False when memory runs out. */
bool queues_add_helpers(queues *q, int count);

static inline bool queues_gpu_is_lost(const queues *q)
{
    return q->gpu.device && q->gpu.device->lost;
}

#endif
