#include "host/mock_cuda.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

mock_cuda mock;

/* CUDA's header dictates the parameters. */
/* NOLINTBEGIN(misc-unused-parameters, readability-*-parameter*) */
#pragma GCC diagnostic ignored "-Wunused-parameter"

/* A timeout ruins the context, and every later call reports it. */
static cudaError_t state(void)
{
    return mock.has_timed_out ? cudaErrorLaunchTimeout : cudaSuccess;
}

const char *cudaGetErrorName(cudaError_t code)
{
    return "mockError";
}

const char *cudaGetErrorString(cudaError_t code)
{
    return "an error of the mock";
}

/* Cards and contexts */

cudaError_t cudaDriverGetVersion(int *version)
{
    *version = CUDART_VERSION;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int *count)
{
    *count = mock.card_count;
    return mock.start_error;
}

cudaError_t cudaSetDevice(int index)
{
    if (mock.cards[index].is_busy)
        return cudaErrorDevicesUnavailable;
    mock.cards[index].is_started = true;
    mock.context = &mock.cards[index];
    return cudaSuccess;
}

static CUresult get_context(CUcontext *context)
{
    *context = (CUcontext)mock.context;
    return CUDA_SUCCESS;
}

static CUresult set_context(CUcontext context)
{
    mock.context = (const mock_card *)context;
    return CUDA_SUCCESS;
}

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    (void)flags;
    return cudaSuccess;
}

cudaError_t cudaGetDriverEntryPointByVersion(const char *name, void **function, unsigned version,
                                             unsigned long long flags,
                                             enum cudaDriverEntryPointQueryResult *result)
{
    if (strcmp(name, "cuCtxGetCurrent") == 0)
        *function = (void *)get_context;
    else if (strcmp(name, "cuCtxSetCurrent") == 0)
        *function = (void *)set_context;
    else
        return cudaErrorSymbolNotFound;
    return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int index)
{
    const mock_card *card = &mock.cards[index];
    *properties = (struct cudaDeviceProp){.name = "Mock",
                                          .major = 8,
                                          .minor = 6,
                                          .totalGlobalMem = (size_t)8 << 30,
                                          .multiProcessorCount = card->multiprocessors,
                                          .sharedMemPerBlock = card->shared_bytes,
                                          .sharedMemPerBlockOptin = card->opt_in_shared_bytes};
    return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int *value, enum cudaDeviceAttr attribute, int index)
{
    if (attribute == cudaDevAttrKernelExecTimeout)
        *value = mock.cards[index].has_watchdog;
    else if (attribute == cudaDevAttrSingleToDoublePrecisionPerfRatio)
        *value = mock.cards[index].double_slowdown;
    else if (attribute == cudaDevAttrClockRate)
        *value = 1700000;
    else
        return cudaErrorInvalidValue;
    return cudaSuccess;
}

/* Memory */

cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes)
{
    *free_bytes = mock.context->free_memory;
    *total_bytes = (size_t)8 << 30;
    return cudaSuccess;
}

cudaError_t cudaMalloc(void **data, size_t bytes)
{
    if (posix_memalign(data, IMF_ROW_ALIGNMENT, bytes) != 0)
        return cudaErrorMemoryAllocation;
    mock.live_allocations++;
    return cudaSuccess;
}

cudaError_t cudaFree(void *data)
{
    free(data);
    mock.live_allocations--;
    return cudaSuccess;
}

cudaError_t cudaHostRegister(void *data, size_t bytes, unsigned flags)
{
    mock.pinned_blocks++;
    return cudaSuccess;
}

cudaError_t cudaHostGetDevicePointer(void **on_device, void *data, unsigned flags)
{
    *on_device = data;
    return cudaSuccess;
}

cudaError_t cudaHostUnregister(void *data)
{
    mock.pinned_blocks--;
    return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, enum cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    memcpy(to, from, bytes);
    return state();
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch,
                              size_t bytes, size_t rows, enum cudaMemcpyKind kind,
                              cudaStream_t stream)
{
    for (size_t y = 0; y < rows; y++)
        memcpy((char *)to + y * to_pitch, (const char *)from + y * from_pitch, bytes);
    return state();
}

cudaError_t cudaMemcpy3DAsync(const struct cudaMemcpy3DParms *box, cudaStream_t stream)
{
    const struct cudaPitchedPtr to = box->dstPtr, from = box->srcPtr;
    for (size_t z = 0; z < box->extent.depth; z++)
        cudaMemcpy2DAsync((char *)to.ptr + z * to.ysize * to.pitch, to.pitch,
                          (char *)from.ptr + z * from.ysize * from.pitch, from.pitch,
                          box->extent.width, box->extent.height, box->kind, stream);
    return state();
}

cudaError_t cudaMemsetAsync(void *to, int byte, size_t bytes, cudaStream_t stream)
{
    return cudaErrorNotSupported;
}

cudaError_t cudaMemset2DAsync(void *to, size_t pitch, int byte, size_t bytes, size_t rows,
                              cudaStream_t stream)
{
    return cudaErrorNotSupported;
}

/* Streams and events. An event is the time at which it was recorded. */

cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    *stream = malloc(1);
    return cudaSuccess;
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    free(stream);
    return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    mock.host_waits++;
    return state();
}

cudaError_t cudaDeviceSynchronize(void)
{
    mock.device_waits++;
    return state();
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    double *time = malloc(sizeof *time);
    *event = (cudaEvent_t)time;
    mock.live_events++;
    return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    free(event);
    mock.live_events--;
    return cudaSuccess;
}

static void note_event_call(bool is_wait, cudaStream_t stream, cudaEvent_t event)
{
    if (mock.event_call_count < MOCK_MAX_EVENT_CALLS)
        mock.event_calls[mock.event_call_count++] = (mock_event_call){is_wait, stream, event};
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    *(double *)event = mock.clock_ms;
    note_event_call(false, stream, event);
    return state();
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    note_event_call(true, stream, event);
    return state();
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    mock.host_waits++;
    return state();
}

cudaError_t cudaEventElapsedTime(float *ms, cudaEvent_t start, cudaEvent_t end)
{
    *ms = (float)(*(double *)end - *(double *)start);
    return state();
}

/* Libraries and kernels. A library is its text. */

cudaError_t cudaLibraryLoadData(cudaLibrary_t *library, const void *code,
                                enum cudaJitOption *jit_options, void **jit_values,
                                unsigned jit_count, enum cudaLibraryOption *options, void **values,
                                unsigned count)
{
    if (mock.on_load)
        mock.on_load();
    mock.loaded_code[mock.loads++ % MOCK_MAX_LIBRARIES] = code;
    *library = (cudaLibrary_t)code;
    return cudaSuccess;
}

cudaError_t cudaLibraryUnload(cudaLibrary_t library)
{
    mock.unloads++;
    return cudaSuccess;
}

cudaError_t cudaLibraryGetKernel(cudaKernel_t *kernel, cudaLibrary_t library, const char *name)
{
    char definition[300];
    snprintf(definition, sizeof definition, ".entry %s(", name);
    *kernel = (cudaKernel_t)strstr((const char *)library, definition);
    return *kernel ? cudaSuccess : cudaErrorSymbolNotFound;
}

cudaError_t cudaLibraryGetGlobal(void **data, size_t *bytes, cudaLibrary_t library,
                                 const char *name)
{
    return cudaErrorSymbolNotFound;
}

cudaError_t cudaLibraryGetKernelCount(unsigned *count, cudaLibrary_t library)
{
    return cudaErrorNotSupported;
}

cudaError_t cudaLibraryEnumerateKernels(cudaKernel_t *kernels, unsigned count,
                                        cudaLibrary_t library)
{
    return cudaErrorNotSupported;
}

cudaError_t cudaFuncGetName(const char **name, const void *kernel)
{
    return cudaErrorNotSupported;
}

cudaError_t cudaFuncGetParamInfo(const void *kernel, size_t index, size_t *offset, size_t *size)
{
    *size = mock.parameter_sizes[index];
    return *size ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaFuncGetAttributes(struct cudaFuncAttributes *attributes, const void *kernel)
{
    *attributes = (struct cudaFuncAttributes){
        .maxThreadsPerBlock = 1024, .maxDynamicSharedSizeBytes = (int)mock.context->shared_bytes};
    return cudaSuccess;
}

cudaError_t cudaFuncSetAttribute(const void *kernel, enum cudaFuncAttribute attribute, int value)
{
    return (size_t)value <= mock.context->opt_in_shared_bytes ? cudaSuccess : cudaErrorInvalidValue;
}

cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **args, size_t shared,
                             cudaStream_t stream)
{
    if (mock.has_timed_out)
        return state();
    if (!grid.x || !grid.y || !grid.z || grid.y > 65535 || grid.z > 65535)
        return cudaErrorInvalidConfiguration;
    const double ms = mock.run_grid ? mock.run_grid(args[0], grid) : 0;
    mock.grids++;
    mock.clock_ms += ms;
    mock.has_timed_out = mock.context->has_watchdog && ms > MOCK_WATCHDOG_MS;
    return cudaSuccess;
}
/* NOLINTEND(misc-unused-parameters, readability-*-parameter*) */
