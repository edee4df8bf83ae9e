/* What the files of the CUDA back end share. */
#ifndef DEVICE_CUDA_BACKEND_H
#define DEVICE_CUDA_BACKEND_H

#include "device/gpu.h"

#include <cuda_runtime_api.h>

typedef struct cuda_device {
    device base;
    gpu_options options;
    pthread_mutex_t modules_lock;
    struct cuda_module *modules;
} cuda_device;

/* device.c */

/* Makes it this thread's GPU. On a new thread any other call would first start GPU 0, so each way
 * into the back end begins with one of these. The second leaves a failure to the next call. */
bool cuda_enter(device *d, error *err);
void cuda_enter_quietly(device *d);

/* errors.c */

/* The cause in words, with the cure if there is one, and then CUDA's name for it. */
bool cuda_fail(error *err, cudaError_t code);

/* Whether a call succeeded. If a kernel has faulted, the device is lost.
 * `doing` completes "cannot". */
bool cuda_check(device *d, cudaError_t code, const char *doing, error *err);

/* modules.c */

typedef struct cuda_kernel {
    cudaKernel_t handle;
    int max_threads;
    int64_t max_dynamic_shared;
} cuda_kernel;

const ladder *cuda_load(device *d, const program *p);
void cuda_unload_all(cuda_device *cuda);

/* Fetches a kernel, and the first time compares it with its declaration. */
bool cuda_find_kernel(device *d, const program *p, int index, cuda_kernel *out, error *err);

/* queue.c */

bool cuda_open_queue(queue *q, error *err);
void cuda_close_queue(queue *q);
bool cuda_copy(queue *q, const imf_buffer *to, const imf_buffer *from, copy_direction direction,
               block *host_block, error *err);
bool cuda_fill(queue *q, const imf_buffer *planes, uint8_t byte, error *err);
bool cuda_launch(queue *q, const launch *l, error *err);
bool cuda_wait(queue *q, error *err);

#endif
