#include "device/cuda/context.h"

#include "device/cuda/errors.h"
#include "device/gpu.h"

#include <cuda.h>

static atomic_bool is_forked;

/* The Runtime cannot say that a thread has no context, and selecting its default device would
 * start GPU 0. So the caller's context is saved and restored through the driver. */
static CUresult (*get_context)(CUcontext *context);
static CUresult (*set_context)(CUcontext context);
static _Thread_local struct {
    bool is_saved;
    CUcontext context;
} caller;

static void note_fork(void)
{
    is_forked = true;
}

static void find_driver_function(const char *name, void *function)
{
    enum { INTERFACE_VERSION = 12000 };
    cudaGetDriverEntryPointByVersion(name, function, INTERFACE_VERSION, cudaEnableDefault, NULL);
}

static void prepare_process(void)
{
    pthread_atfork(NULL, NULL, note_fork);
    find_driver_function("cuCtxGetCurrent", &get_context);
    find_driver_function("cuCtxSetCurrent", &set_context);
}

void cuda_note_started(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, prepare_process);
}

bool cuda_check_not_forked(error *err)
{
    if (is_forked)
        return fail(err, IMF_ERR_DEVICE,
                    "CUDA cannot follow a fork, and it had started in the parent process; start "
                    "workers afresh (in Python, by 'spawn'), or fork before using a GPU");
    return true;
}

cudaError_t cuda_select(int index)
{
    if (!caller.is_saved && get_context && set_context)
        caller.is_saved = get_context(&caller.context) == CUDA_SUCCESS;
    return cudaSetDevice(index);
}

bool cuda_enter(device *d, error *err)
{
    if (!cuda_check_not_forked(err))
        return false;
    return cuda_check(d, cuda_select(d->gpu.index), "start", err);
}

void gpu_restore_thread(void)
{
    if (caller.is_saved && !is_forked)
        set_context(caller.context);
    caller.is_saved = false;
}
