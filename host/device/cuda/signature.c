#include "device/cuda/signature.h"

#include <stdio.h>

/* CUDA gives the count only by refusing an index past it, which compute-sanitizer reports as an
 * error; so kernel.h records the count in the module. A plain kernel has no such record. */
static int count_params(cudaLibrary_t library, cudaKernel_t handle, const imf_kernel *declared)
{
    const int takes_tile = declared->style != IMF_STYLE_PLAIN;
    char record[256];
    size_t offset, size;
    snprintf(record, sizeof record, "imf_arity_%s", declared->name);
    if (takes_tile && cudaLibraryGetGlobal(NULL, &size, library, record) == cudaSuccess)
        return (int)size;

    int count = 0;
    while (cudaFuncGetParamInfo(handle, (size_t)count + takes_tile, &offset, &size) == cudaSuccess)
        count++;
    return count;
}

bool cuda_check_signature(cudaLibrary_t library, cudaKernel_t handle, const imf_kernel *declared,
                          error *err)
{
    const int count = count_params(library, handle, declared);
    if (count != declared->param_count)
        return fail(err, IMF_ERR_FILTER, "it has %d parameters there, not %d", count,
                    declared->param_count);

    for (int i = 0; i < count; i++) {
        size_t offset, size = 0;
        cudaFuncGetParamInfo(handle, (size_t)i + (declared->style != IMF_STYLE_PLAIN), &offset,
                             &size);
        if (size != declared->params[i].size)
            return fail(err, IMF_ERR_FILTER, "parameter %d (%s) has %zu bytes there, not %u", i + 1,
                        declared->params[i].declaration, size, declared->params[i].size);
    }
    return true;
}
