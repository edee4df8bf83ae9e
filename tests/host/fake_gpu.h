/* The CPU posing as a GPU with memory of its own, so that the graph's transfers and fallbacks can
 * be tested on any machine. It runs only plugins whose kernels all have CPU bodies. */
#ifndef HOST_FAKE_GPU_H
#define HOST_FAKE_GPU_H

#include "graph/queues.h"

typedef struct fake_gpu {
    int image_uploads, image_downloads; /* copies of more than one row */
    int extremes_launches;
    int operations; /* copies and launches */
    bool has_no_module;
    const char *faulting_kernel; /* after this one, the next wait fails */
} fake_gpu;

/* Gives open devices the fake as their GPU. There is one at a time. */
fake_gpu *fake_gpu_install(devices *both);

#endif
