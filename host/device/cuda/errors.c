#include "device/cuda/errors.h"

typedef struct explanation {
    cudaError_t code;
    imf_status status; /* IMF_ERR_FILTER marks a kernel's fault, which ruins the context */
    const char *text;
} explanation;

static const explanation explanations[] = {
    {cudaErrorMemoryAllocation, IMF_ERR_MEMORY, "the GPU's memory is full"},
    {cudaErrorInsufficientDriver, IMF_ERR_DEVICE,
     "the NVIDIA driver is older than this build's CUDA; update it, or build with an older "
     "toolkit"},
    {cudaErrorCallRequiresNewerDriver, IMF_ERR_DEVICE,
     "the NVIDIA driver is too old; update it to 550 or later"},
    {cudaErrorStubLibrary, IMF_ERR_DEVICE,
     "the toolkit's stub libcuda.so was loaded instead of the driver; take 'stubs' out of "
     "LD_LIBRARY_PATH"},
    {cudaErrorNoDevice, IMF_ERR_DEVICE, "there is no NVIDIA GPU, or CUDA_VISIBLE_DEVICES hides it"},
    {cudaErrorInvalidDevice, IMF_ERR_DEVICE, "CUDA_VISIBLE_DEVICES names a GPU wrongly or twice"},
    {cudaErrorDevicesUnavailable, IMF_ERR_DEVICE, "another process has the GPU to itself"},
    {cudaErrorSystemDriverMismatch, IMF_ERR_DEVICE,
     "the driver's library and kernel module differ in version; restart the machine"},
    {cudaErrorCompatNotSupportedOnDevice, IMF_ERR_DEVICE,
     "a cuda-compat library was loaded that this GPU cannot use; remove it, or update the driver"},
    {cudaErrorSystemNotReady, IMF_ERR_DEVICE, "the GPUs' fabric manager is not running"},
    {cudaErrorInitializationError, IMF_ERR_DEVICE,
     "the NVIDIA driver did not start; see whether nvidia-smi works, and whether this process was "
     "forked from one that had started CUDA"},
    {cudaErrorUnknown, IMF_ERR_DEVICE,
     "the NVIDIA driver is in a bad state, as after a suspend; reload nvidia_uvm or restart the "
     "machine"},
    {cudaErrorECCUncorrectable, IMF_ERR_DEVICE, "the GPU's memory has a hardware fault"},
    {cudaErrorNoKernelImageForDevice, IMF_ERR_DEVICE, "it was built for another GPU"},
    {cudaErrorInvalidKernelImage, IMF_ERR_DEVICE, "it is damaged, or newer than the driver"},
    {cudaErrorInvalidPtx, IMF_ERR_DEVICE, "the driver cannot compile it"},
    {cudaErrorUnsupportedPtxVersion, IMF_ERR_DEVICE,
     "it comes from a newer toolkit than the driver; update the driver, or build a cubin for this "
     "GPU"},
    {cudaErrorJitCompilerNotFound, IMF_ERR_DEVICE,
     "the driver's PTX compiler, libnvidia-ptxjitcompiler, is not installed"},
    {cudaErrorLaunchOutOfResources, IMF_ERR_DEVICE,
     "its block needs more registers than this GPU has"},
    {cudaErrorIllegalAddress, IMF_ERR_FILTER, "a kernel read or wrote outside its buffers"},
    {cudaErrorMisalignedAddress, IMF_ERR_FILTER,
     "a kernel used an address that is not aligned for its type"},
    {cudaErrorInvalidAddressSpace, IMF_ERR_FILTER, "a kernel used an atomic on local memory"},
    {cudaErrorIllegalInstruction, IMF_ERR_FILTER, "a kernel ran an illegal instruction"},
    {cudaErrorInvalidPc, IMF_ERR_FILTER, "a kernel jumped to a bad address"},
    {cudaErrorHardwareStackError, IMF_ERR_FILTER, "a kernel overran its stack"},
    {cudaErrorAssert, IMF_ERR_FILTER, "an assertion in a kernel failed"},
    {cudaErrorLaunchFailure, IMF_ERR_FILTER,
     "a kernel trapped, or reached outside its shared memory"},
    {cudaErrorLaunchTimeout, IMF_ERR_DEVICE,
     "a kernel ran longer than the display's watchdog allows; use the CPU, or a GPU with no "
     "display"},
};

bool cuda_fail(error *err, cudaError_t code)
{
    explanation found = {code, IMF_ERR_DEVICE, cudaGetErrorString(code)};
    for (size_t i = 0; i < COUNT_OF(explanations); i++)
        if (explanations[i].code == code)
            found = explanations[i];
    return fail(err, found.status, "%s (%s)", found.text, cudaGetErrorName(code));
}

bool cuda_check(device *d, cudaError_t code, const char *doing, error *err)
{
    if (code == cudaSuccess)
        return true;
    cuda_fail(err, code);
    if (code == cudaErrorLaunchTimeout) {
        d->lost_to_watchdog = true;
        d->lost = true;
    }
    if (err->status != IMF_ERR_FILTER)
        return fail_within(err, "cannot %s on %s", doing, d->name);
    d->lost = true;
    return fail_within(err, "fault on %s", d->name);
}
