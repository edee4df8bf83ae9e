/* Finds and opens GPUs. */
#include "base/log.h"
#include "base/numbers.h"
#include "device/cuda/context.h"
#include "device/cuda/errors.h"
#include "device/cuda/grids.h"
#include "device/cuda/modules.h"
#include "device/cuda/queue.h"

#include <stdlib.h>

/* Driver 550 brought cudaFuncGetParamInfo. */
enum { OLDEST_DRIVER = 12040 };

gpu_survey gpu_look(void)
{
    gpu_survey survey = {.runtime_version = CUDART_VERSION};
    if (!cuda_check_not_forked(&survey.why_none)) {
        survey.unusable = true;
        return survey;
    }

    cudaDriverGetVersion(&survey.driver_version);
    cudaError_t code = cudaErrorCallRequiresNewerDriver;
    if (survey.driver_version == 0 || survey.driver_version >= OLDEST_DRIVER)
        code = cudaGetDeviceCount(&survey.count);
    /* The toolkit's stub has no version either, but earns a message of its own. */
    if (survey.driver_version == 0 && code != cudaErrorStubLibrary) {
        error_set(&survey.why_none, IMF_ERR_DEVICE, "no NVIDIA driver is installed");
        return survey;
    }
    if (code != cudaSuccess || survey.count == 0) {
        cuda_fail(&survey.why_none, code == cudaSuccess ? cudaErrorNoDevice : code);
        /* Counting takes none of a GPU's memory, but many gigabytes of addresses. */
        if (code == cudaErrorMemoryAllocation)
            error_set(&survey.why_none, IMF_ERR_MEMORY,
                      "CUDA has too little address space to start; lift the limit of 'ulimit -v' "
                      "(cudaErrorMemoryAllocation)");
        survey.count = 0;
        survey.unusable = code != cudaSuccess && code != cudaErrorNoDevice;
        return survey;
    }
    cuda_note_started();
    return survey;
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
    if (code == cudaErrorMemoryAllocation)
        return true;
    return cuda_check(d, code, "allocate memory", err);
}

static void deallocate(pool *p, void *data)
{
    error ignored;
    if (cuda_enter(device_of(p), &ignored))
        cudaFree(data); /* waits for the kernels that may still use it */
}

static bool wait_for_all(device *d, error *err)
{
    return cuda_enter(d, err) && cuda_check(d, cudaDeviceSynchronize(), "finish", err);
}

static void close_device(device *d)
{
    cuda_device *cuda = (cuda_device *)d;
    pool_destroy(&d->memory);
    cuda_unload_all(cuda);
    pthread_mutex_destroy(&cuda->modules_lock);
    free(cuda);
}

/* Returns `fallback` if the driver does not say. */
static int attribute_of(int index, enum cudaDeviceAttr attribute, int fallback)
{
    int value;
    return cudaDeviceGetAttribute(&value, attribute, index) == cudaSuccess ? value : fallback;
}

static cudaError_t start_gpu(int index, gpu_facts *facts)
{
    struct cudaDeviceProp properties;
    size_t free_memory, memory;
    cudaError_t code = cuda_select(index);
    if (code == cudaSuccess)
        code = cudaGetDeviceProperties(&properties, index);
    if (code == cudaSuccess)
        code = cudaMemGetInfo(&free_memory, &memory);
    if (code != cudaSuccess)
        return code;

    enum { USUAL_CLOCK_KHZ = 1500000, USUAL_DOUBLE_SLOWDOWN = 32 };
    *facts =
        (gpu_facts){.index = index,
                    .major = properties.major,
                    .minor = properties.minor,
                    .integrated = properties.integrated,
                    .has_watchdog = attribute_of(index, cudaDevAttrKernelExecTimeout, 0) != 0,
                    .multiprocessors = properties.multiProcessorCount,
                    .clock_ghz = attribute_of(index, cudaDevAttrClockRate, USUAL_CLOCK_KHZ) / 1e6,
                    .double_slowdown = attribute_of(
                        index, cudaDevAttrSingleToDoublePrecisionPerfRatio, USUAL_DOUBLE_SLOWDOWN),
                    .memory = properties.totalGlobalMem,
                    .free_memory = free_memory,
                    /* A GPU that lets no kernel opt in to more may give 0 for that figure. */
                    .max_shared_bytes = larger((int64_t)properties.sharedMemPerBlockOptin,
                                               (int64_t)properties.sharedMemPerBlock)};
    snprintf(facts->model, sizeof facts->model, "%s", properties.name);
    return cudaSuccess;
}

static bool start_chosen_gpu(const gpu_options *options, gpu_facts *facts, error *err)
{
    int index = options->index, count = 1;
    cudaError_t code = start_gpu(index, facts);
    if (options->passes_over_busy)
        cudaGetDeviceCount(&count);
    for (int tried = 1; code == cudaErrorDevicesUnavailable && tried < count; tried++) {
        log_line(LOG_VERBOSE, "passed over cuda:%d, which another process has to itself", index);
        index = (index + 1) % count;
        code = start_gpu(index, facts);
    }
    if (code == cudaSuccess)
        return true;

    cuda_fail(err, code);
    if (code == cudaErrorDevicesUnavailable && count > 1)
        return fail_within(err, "cannot start any of the %d GPUs", count);
    return fail_within(err, "cannot start cuda:%d", index);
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
                                   .order = cuda_order,
                                   .wait_for_all = wait_for_all,
                                   .close = close_device};
    gpu_facts facts;
    if (!cuda_check_not_forked(err) || !start_chosen_gpu(options, &facts, err))
        return NULL;
    if (options->is_crowded)
        cudaSetDeviceFlags(cudaDeviceScheduleYield);
    cuda_device *cuda = calloc(1, sizeof *cuda);
    if (!cuda) {
        error_set(err, IMF_ERR_MEMORY, "out of memory");
        return NULL;
    }

    cuda->options = *options;
    pthread_mutex_init(&cuda->modules_lock, NULL);
    device *d = &cuda->base;
    d->ops = &ops;
    d->kind = IMF_DEVICE_CUDA;
    d->gpu = facts;
    snprintf(d->name, sizeof d->name, "cuda:%d", facts.index);
    d->memory = (pool){.allocate = allocate,
                       .deallocate = deallocate,
                       .name = "GPU memory",
                       .limit = options->memory_limit,
                       .generous = true};
    pool_init(&d->memory);
    return d;
}
