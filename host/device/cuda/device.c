/* Finding and opening GPUs. */
#include "device/cuda/backend.h"

#include <stdlib.h>

/* Driver 550, which brought cudaFuncGetParamInfo. */
enum { OLDEST_DRIVER = 12040 };

gpu_survey gpu_look(void)
{
    gpu_survey survey = {.runtime_version = CUDART_VERSION};
    cudaDriverGetVersion(&survey.driver_version);
    const bool is_too_old = survey.driver_version && survey.driver_version < OLDEST_DRIVER;
    const cudaError_t code =
        is_too_old ? cudaErrorCallRequiresNewerDriver : cudaGetDeviceCount(&survey.count);
    /* The toolkit's stub has no version either. */
    if (survey.driver_version == 0 && code != cudaErrorStubLibrary) {
        error_set(&survey.why_none, IMF_ERR_DEVICE, "no NVIDIA driver is installed");
        return survey;
    }
    if (code != cudaSuccess || survey.count == 0) {
        cuda_fail(&survey.why_none, code == cudaSuccess ? cudaErrorNoDevice : code);
        survey.count = 0;
        survey.unusable = code != cudaSuccess && code != cudaErrorNoDevice;
    }
    return survey;
}

bool cuda_enter(device *d, error *err)
{
    return cuda_check(d, cudaSetDevice(((cuda_device *)d)->options.index), "start", err);
}

void cuda_enter_quietly(device *d)
{
    error ignored;
    cuda_enter(d, &ignored);
}

static device *device_of(pool *p)
{
    return (device *)((char *)p - offsetof(device, memory));
}

static bool allocate(pool *p, size_t bytes, void **data, error *err)
{
    device *d = device_of(p);
    if (!cuda_enter(d, err))
        return false;
    const cudaError_t code = cudaMalloc(data, bytes);
    if (code != cudaSuccess)
        *data = NULL;
    return code == cudaErrorMemoryAllocation || cuda_check(d, code, "allocate memory", err);
}

static void deallocate(pool *p, void *data)
{
    cuda_enter_quietly(device_of(p));
    cudaFree(data); /* waits for the kernels that may still use it */
}

static void close_device(device *d)
{
    cuda_device *cuda = (cuda_device *)d;
    cuda_enter_quietly(d);
    pool_destroy(&d->memory);
    cuda_unload_all(cuda);
    pthread_mutex_destroy(&cuda->modules_lock);
    free(cuda);
}

static bool start_context(int index, gpu_facts *facts, error *err)
{
    struct cudaDeviceProp properties;
    cudaError_t code = cudaSetDevice(index);
    if (code == cudaSuccess)
        code = cudaGetDeviceProperties(&properties, index);
    if (code != cudaSuccess) {
        cuda_fail(err, code);
        return fail_within(err, "cannot start cuda:%d", index);
    }

    *facts = (gpu_facts){.major = properties.major,
                         .minor = properties.minor,
                         .integrated = properties.integrated,
                         .memory = properties.totalGlobalMem,
                         .max_shared_bytes = (int64_t)properties.sharedMemPerBlockOptin};
    snprintf(facts->model, sizeof facts->model, "%s", properties.name);
    return true;
}

device *gpu_open(const gpu_options *options, error *err)
{
    static const device_ops ops = {.open_queue = cuda_open_queue,
                                   .close_queue = cuda_close_queue,
                                   .copy = cuda_copy,
                                   .fill = cuda_fill,
                                   .launch = cuda_launch,
                                   .wait = cuda_wait,
                                   .load = cuda_load,
                                   .close = close_device};
    cuda_device *cuda = calloc(1, sizeof *cuda);
    if (!(cuda ? start_context(options->index, &cuda->base.gpu, err) : fail_memory(err))) {
        free(cuda);
        return NULL;
    }

    cuda->options = *options;
    pthread_mutex_init(&cuda->modules_lock, NULL);
    device *d = &cuda->base;
    d->ops = &ops;
    d->kind = IMF_DEVICE_CUDA;
    snprintf(d->name, sizeof d->name, "cuda:%d", options->index);
    d->memory = (pool){.allocate = allocate,
                       .deallocate = deallocate,
                       .name = "GPU memory",
                       .limit = options->memory_limit,
                       .generous = true};
    pool_init(&d->memory);
    return d;
}
