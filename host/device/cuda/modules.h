/* Loads programs' GPU code, and finds their kernels. Any thread may call these. */
#ifndef DEVICE_CUDA_MODULES_H
#define DEVICE_CUDA_MODULES_H

#include "device/gpu.h"

#include <cuda_runtime_api.h>

/* A GPU, with the programs that it has loaded. */
typedef struct cuda_device {
    device base;
    gpu_options options;
    pthread_mutex_t modules_lock;
    struct cuda_module *modules;
} cuda_device;

typedef struct cuda_kernel {
    cudaKernel_t handle;
    int max_threads;
    int64_t max_dynamic_shared;
} cuda_kernel;

const ladder *cuda_load(device *d, const program *p);
void cuda_unload_all(cuda_device *cuda);

/* Fetches a kernel, and the first time compares it with its declaration. */
bool cuda_find_kernel(device *d, const program *p, int index, cuda_kernel *out, error *err);

#endif
