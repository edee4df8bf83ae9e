/* Loading a plugin's GPU code, and finding its kernels. */
#include "device/cuda/backend.h"

#include "base/text.h"
#include "device/cuda/nvrtc.h"
#include "device/ladder.h"

#include <stdlib.h>
#include <string.h>

typedef struct cuda_module {
    struct cuda_module *next;
    const program *program;
    const gpu_facts *gpu;
    ladder ladder;
    cubin compiled; /* from source; the driver may read it for as long as the library lives */
    cudaLibrary_t library;
    char jit_log[1024]; /* the driver may write to it for as long as the library lives */
    cuda_kernel kernels[];
} cuda_module;

/* One that the module should have: a tuned kernel with a CPU body may have no other. */
static const char *likely_kernel(const program *p)
{
    for (int i = 0; i < p->kernel_count; i++)
        if (p->kernels[i]->style != IMF_STYLE_TUNED || !p->kernels[i]->cpu)
            return p->kernels[i]->name;
    return p->kernel_count ? p->kernels[0]->name : "any";
}

static bool load_library(cuda_module *m, const void *image, error *err)
{
    enum cudaJitOption options[] = {cudaJitErrorLogBuffer, cudaJitErrorLogBufferSizeBytes};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): this is how CUDA takes a size */
    void *values[] = {m->jit_log, (void *)(sizeof m->jit_log - 1)};
    m->jit_log[0] = '\0';
    cudaError_t code =
        cudaLibraryLoadData(&m->library, image, options, values, COUNT_OF(options), NULL, NULL, 0);
    if (code != cudaSuccess)
        return cuda_fail(err, code);

    /* Loading is lazy, and accepts junk: only asking for a kernel tells. */
    cudaKernel_t kernel;
    code = cudaLibraryGetKernel(&kernel, m->library, likely_kernel(m->program));
    if (code == cudaSuccess || code == cudaErrorSymbolNotFound)
        return true;

    cuda_fail(err, code);
    if (m->jit_log[0])
        text_append(err->message, sizeof err->message, ": %.*s", (int)strcspn(m->jit_log, "\n"),
                    m->jit_log);
    cudaLibraryUnload(m->library);
    return false;
}

static bool try_module(void *context, const imf_module *module, error *err)
{
    cuda_module *m = context;
    if (module->kind != IMF_MODULE_SOURCE)
        return load_library(m, module->data, err);

    nvrtc_target target = {.architecture = m->gpu->major * 10 + m->gpu->minor};
    cudaDriverGetVersion(&target.driver_version);
    free(m->compiled.data);
    return nvrtc_compile(module->data, target, &m->compiled, err) &&
           load_library(m, m->compiled.data, err);
}

static cuda_module *find_or_load(cuda_device *cuda, const program *p)
{
    for (cuda_module *m = cuda->modules; m; m = m->next)
        if (m->program == p)
            return m;

    cuda_module *m = calloc(1, sizeof *m + (size_t)p->kernel_count * sizeof(cuda_kernel));
    if (!m)
        return NULL;
    m->program = p;
    m->gpu = &cuda->base.gpu;
    cuda_enter_quietly(&cuda->base);
    ladder_climb(&m->ladder, p, m->gpu, cuda->options.only_module, try_module, m);
    m->next = cuda->modules;
    cuda->modules = m;
    return m;
}

const ladder *cuda_load(device *d, const program *p)
{
    cuda_device *cuda = (cuda_device *)d;
    pthread_mutex_lock(&cuda->modules_lock);
    const cuda_module *m = find_or_load(cuda, p);
    pthread_mutex_unlock(&cuda->modules_lock);
    return m ? &m->ladder : NULL;
}

void cuda_unload_all(cuda_device *cuda)
{
    while (cuda->modules) {
        cuda_module *m = cuda->modules;
        cuda->modules = m->next;
        if (m->ladder.chosen)
            cudaLibraryUnload(m->library);
        free(m->compiled.data);
        free(m);
    }
}

static bool fail_missing(const cuda_module *m, const char *wanted, error *err)
{
    cudaKernel_t kernels[64];
    unsigned count = 0;
    cudaLibraryGetKernelCount(&count, m->library);
    if (count > COUNT_OF(kernels))
        count = COUNT_OF(kernels);
    if (count && cudaLibraryEnumerateKernels(kernels, count, m->library) != cudaSuccess)
        count = 0;

    error_set(err, IMF_ERR_FILTER, "the module %s has no kernel '%s'; it has %s",
              module_label_of(m->ladder.chosen).text, wanted, count ? "" : "none");
    for (unsigned i = 0; i < count; i++) {
        const char *name = "?";
        cudaFuncGetName(&name, kernels[i]);
        text_append(err->message, sizeof err->message, "%s%s%s", i ? ", " : "", name,
                    strncmp(name, "_Z", 2) == 0 ? " (which lacks extern \"C\")" : "");
    }
    return false;
}

/* CUDA gives the count only by refusing an index past it, which compute-sanitizer reports as an
 * error; so kernel.h records the count in the module. A plain kernel has no such record. */
static int count_params(cudaLibrary_t library, cudaKernel_t handle, const imf_kernel *declared)
{
    const int hidden = declared->style != IMF_STYLE_PLAIN;
    char record[256];
    size_t offset, size;
    snprintf(record, sizeof record, "imf_arity_%s", declared->name);
    if (hidden && cudaLibraryGetGlobal(NULL, &size, library, record) == cudaSuccess)
        return (int)size;

    int count = 0;
    while (cudaFuncGetParamInfo(handle, (size_t)count + hidden, &offset, &size) == cudaSuccess)
        count++;
    return count;
}

static bool matches_declaration(cudaLibrary_t library, cudaKernel_t handle,
                                const imf_kernel *declared, error *err)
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

static bool fetch_kernel(device *d, cuda_module *m, int index, error *err)
{
    const imf_kernel *declared = m->program->kernels[index];
    cuda_kernel kernel;
    struct cudaFuncAttributes attributes;
    const cudaError_t code = cudaLibraryGetKernel(&kernel.handle, m->library, declared->name);
    if (code == cudaErrorSymbolNotFound)
        return fail_missing(m, declared->name, err);
    if (!cuda_check(d, code, "load a kernel", err) ||
        !cuda_check(d, cudaFuncGetAttributes(&attributes, kernel.handle), "load a kernel", err))
        return false;
    if (!matches_declaration(m->library, kernel.handle, declared, err))
        return fail_within(err, "%s is declared otherwise than in the module %s",
                           kernel_declaration(declared).text,
                           module_label_of(m->ladder.chosen).text);

    kernel.max_threads = attributes.maxThreadsPerBlock;
    kernel.max_dynamic_shared = d->gpu.max_shared_bytes - (int64_t)attributes.sharedSizeBytes;
    if (!cuda_check(d,
                    cudaFuncSetAttribute(kernel.handle, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                         (int)kernel.max_dynamic_shared),
                    "give a kernel shared memory", err))
        return false;
    m->kernels[index] = kernel;
    return true;
}

bool cuda_find_kernel(device *d, const program *p, int index, cuda_kernel *out, error *err)
{
    cuda_device *cuda = (cuda_device *)d;
    pthread_mutex_lock(&cuda->modules_lock);
    cuda_module *m = find_or_load(cuda, p);
    const bool found = !m ? fail_memory(err)
                       : !m->ladder.chosen
                           ? ladder_fail(&m->ladder, p, d, err)
                           : m->kernels[index].handle || fetch_kernel(d, m, index, err);
    if (found)
        *out = m->kernels[index];
    pthread_mutex_unlock(&cuda->modules_lock);
    return found;
}
