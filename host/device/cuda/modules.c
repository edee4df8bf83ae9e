#include "device/cuda/modules.h"

#include "base/text.h"
#include "device/cuda/context.h"
#include "device/cuda/errors.h"
#include "device/cuda/nvrtc.h"
#include "device/cuda/ptx.h"
#include "device/cuda/signature.h"
#include "device/cuda/slow_notice.h"
#include "device/ladder.h"

#include <stdlib.h>
#include <string.h>

/* The driver compiles this much PTX in about half a second. More is given to it a kernel at a time.
 */
enum { MAX_WHOLE_PTX_BYTES = 128 << 10 };

/* The driver may use `own_code` and `jit_log` for as long as the library is loaded. */
typedef struct cuda_library {
    struct cuda_library *next;
    cudaLibrary_t handle;
    char *own_code;
    const char *only_entry; /* the start of its one kernel in the module's PTX, or NULL */
    char jit_log[1024];
} cuda_library;

typedef struct cuda_module {
    struct cuda_module *next;
    cuda_device *cuda;
    const program *program;
    ladder ladder;
    const char *separable_ptx; /* NULL if the module is loaded whole, as one library */
    cuda_library *libraries;
    bool has_announced_wait;
    cuda_kernel kernels[];
} cuda_module;

static void tell_watcher(const cuda_module *m, bool is_compiling)
{
    const gpu_options *options = &m->cuda->options;
    if (options->watch_compiling)
        options->watch_compiling(options->watcher, is_compiling);
}

/* A wait for a compiler. Both compilers keep their results, so it is long only the first time. */
typedef struct compiling {
    slow_notice notice;
    char line[256];
} compiling;

static void begin_compiling(cuda_module *m, compiling *c)
{
    const gpu_facts *gpu = &m->cuda->base.gpu;
    tell_watcher(m, true);
    snprintf(c->line, sizeof c->line,
             "compiling the kernels of %.100s for this GPU, once; a cubin for sm_%d%d would save "
             "the wait",
             m->program->name, gpu->major, gpu->minor);
    if (!m->has_announced_wait)
        slow_notice_begin(&c->notice, c->line);
}

static void end_compiling(cuda_module *m, compiling *c)
{
    if (!m->has_announced_wait)
        m->has_announced_wait = slow_notice_end(&c->notice);
    tell_watcher(m, false);
}

/* Loading is lazy and accepts junk, so a kernel is fetched before the code is trusted. */
static bool load_code(cuda_library *library, const void *code, const char *kernel_name, error *err)
{
    enum cudaJitOption options[] = {cudaJitErrorLogBuffer, cudaJitErrorLogBufferSizeBytes};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): this is how CUDA takes a size */
    void *values[] = {library->jit_log, (void *)(sizeof library->jit_log - 1)};
    cudaError_t result = cudaLibraryLoadData(&library->handle, code, options, values,
                                             COUNT_OF(options), NULL, NULL, 0);
    if (result != cudaSuccess)
        return cuda_fail(err, result);

    cudaKernel_t kernel;
    result = cudaLibraryGetKernel(&kernel, library->handle, kernel_name);
    if (result == cudaSuccess || result == cudaErrorSymbolNotFound)
        return true;

    cuda_fail(err, result);
    if (library->jit_log[0])
        text_append(err->message, sizeof err->message, ": %.*s",
                    (int)strcspn(library->jit_log, "\n"), library->jit_log);
    cudaLibraryUnload(library->handle);
    return false;
}

/* Loads code as the module's first library. Takes over `own_code`, which may be NULL. */
static bool add_library(cuda_module *m, const void *code, char *own_code, const char *kernel_name,
                        error *err)
{
    cuda_library *library = calloc(1, sizeof *library);
    if (!library) {
        free(own_code);
        return fail_memory(err);
    }
    if (!load_code(library, code, kernel_name, err)) {
        free(own_code);
        free(library);
        return false;
    }
    library->own_code = own_code;
    library->next = m->libraries;
    m->libraries = library;
    return true;
}

static bool add_entry(cuda_module *m, const char *ptx, const ptx_entry *entry, error *err)
{
    char name[256];
    snprintf(name, sizeof name, "%.*s", entry->name_length, entry->name);
    char *code = ptx_keep_only(ptx, entry);
    if (!code)
        return fail_memory(err);
    if (!add_library(m, code, code, name, err))
        return false;
    m->libraries->only_entry = entry->start;
    return true;
}

/* Picks a kernel that every module must contain. A tuned kernel with a CPU body will not do,
 * because its GPU body is optional. */
static const char *required_kernel(const program *p)
{
    for (int i = 0; i < p->kernel_count; i++)
        if (p->kernels[i]->style != IMF_STYLE_TUNED || !p->kernels[i]->cpu)
            return p->kernels[i]->name;
    return p->kernel_count ? p->kernels[0]->name : "any";
}

/* The shortest kernel of a large module shows whether the driver takes its PTX. */
static bool try_ptx(cuda_module *m, const imf_module *module, error *err)
{
    const char *ptx = module->data;
    ptx_entry shortest;
    if (module->size <= MAX_WHOLE_PTX_BYTES || !ptx_is_separable(ptx) ||
        !ptx_next_entry(ptx, &shortest))
        return add_library(m, ptx, NULL, required_kernel(m->program), err);

    for (ptx_entry entry = shortest; ptx_next_entry(entry.end, &entry);)
        if (entry.end - entry.start < shortest.end - shortest.start)
            shortest = entry;
    if (!add_entry(m, ptx, &shortest, err))
        return false;
    m->separable_ptx = ptx;
    return true;
}

static bool try_source(cuda_module *m, const imf_module *module, error *err)
{
    const gpu_facts *gpu = &m->cuda->base.gpu;
    nvrtc_target target = {.architecture = gpu->major * 10 + gpu->minor};
    cudaDriverGetVersion(&target.driver_version);
    cubin compiled;
    if (!nvrtc_compile(module->data, target, &compiled, err))
        return false;
    return add_library(m, compiled.data, compiled.data, required_kernel(m->program), err);
}

static bool try_module(void *context, const imf_module *module, error *err)
{
    cuda_module *m = context;
    if (!cuda_enter(&m->cuda->base, err))
        return false;
    if (module->kind == IMF_MODULE_CUBIN)
        return add_library(m, module->data, NULL, required_kernel(m->program), err);

    compiling wait;
    begin_compiling(m, &wait);
    bool ok;
    if (module->kind == IMF_MODULE_PTX)
        ok = try_ptx(m, module, err);
    else
        ok = try_source(m, module, err);
    end_compiling(m, &wait);
    return ok;
}

/* Returns NULL if memory ran out. */
static cuda_module *find_or_load(cuda_device *cuda, const program *p)
{
    for (cuda_module *m = cuda->modules; m; m = m->next)
        if (m->program == p)
            return m;

    cuda_module *m = calloc(1, sizeof *m + (size_t)p->kernel_count * sizeof(cuda_kernel));
    if (!m)
        return NULL;
    m->cuda = cuda;
    m->program = p;
    ladder_climb(&m->ladder, p, &cuda->base.gpu, cuda->options.only_module, try_module, m);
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
    error ignored;
    const bool can_call_cuda = cuda_enter(&cuda->base, &ignored);
    while (cuda->modules) {
        cuda_module *m = cuda->modules;
        cuda->modules = m->next;
        while (m->libraries) {
            cuda_library *library = m->libraries;
            m->libraries = library->next;
            if (can_call_cuda)
                cudaLibraryUnload(library->handle);
            free(library->own_code);
            free(library);
        }
        free(m);
    }
}

static void list_name(error *err, int index, const char *name, int length)
{
    text_append(err->message, sizeof err->message, "%s%.*s%s", index ? ", " : "", length, name,
                strncmp(name, "_Z", 2) == 0 ? " (which lacks extern \"C\")" : "");
}

static void list_loaded_kernels(cudaLibrary_t library, error *err)
{
    cudaKernel_t kernels[64];
    unsigned count = 0;
    cudaLibraryGetKernelCount(&count, library);
    if (count > COUNT_OF(kernels))
        count = COUNT_OF(kernels);
    if (count == 0 || cudaLibraryEnumerateKernels(kernels, count, library) != cudaSuccess) {
        list_name(err, 0, "none", 4);
        return;
    }
    for (unsigned i = 0; i < count; i++) {
        const char *name = "?";
        cudaFuncGetName(&name, kernels[i]);
        list_name(err, (int)i, name, (int)strlen(name));
    }
}

static bool fail_missing(const cuda_module *m, const char *wanted, error *err)
{
    error_set(err, IMF_ERR_FILTER, "the module %s has no kernel '%s'; it has ",
              module_label_of(m->ladder.chosen).text, wanted);
    if (!m->separable_ptx) {
        list_loaded_kernels(m->libraries->handle, err);
        return false;
    }
    ptx_entry entry = {.end = m->separable_ptx};
    for (int i = 0; ptx_next_entry(entry.end, &entry); i++)
        list_name(err, i, entry.name, entry.name_length);
    return false;
}

/* Finds the library that should hold a kernel, and loads it if the kernel is to have its own. */
static bool find_library(cuda_module *m, const char *name, cudaLibrary_t *handle, error *err)
{
    ptx_entry entry = {0};
    if (m->separable_ptx && !ptx_find_entry(m->separable_ptx, name, &entry))
        return fail_missing(m, name, err);
    for (const cuda_library *library = m->libraries; library; library = library->next) {
        if (library->only_entry == entry.start) {
            *handle = library->handle;
            return true;
        }
    }

    compiling wait;
    begin_compiling(m, &wait);
    const bool ok = add_entry(m, m->separable_ptx, &entry, err);
    end_compiling(m, &wait);
    if (!ok)
        return fail_within(err, "cannot load kernel %s on %s", name, m->cuda->base.name);
    *handle = m->libraries->handle;
    return true;
}

static bool fetch_kernel(cuda_module *m, int index, error *err)
{
    device *d = &m->cuda->base;
    const imf_kernel *declared = m->program->kernels[index];
    cudaLibrary_t library = NULL;
    if (!find_library(m, declared->name, &library, err))
        return false;

    cuda_kernel kernel;
    struct cudaFuncAttributes attributes;
    cudaError_t code = cudaLibraryGetKernel(&kernel.handle, library, declared->name);
    if (code == cudaErrorSymbolNotFound)
        return fail_missing(m, declared->name, err);
    if (code == cudaSuccess)
        code = cudaFuncGetAttributes(&attributes, kernel.handle);
    if (code != cudaSuccess)
        return cuda_check(d, code, "load a kernel", err);
    if (!cuda_check_signature(library, kernel.handle, declared, err))
        return fail_within(err, "%s is declared otherwise than in the module %s",
                           kernel_declaration(declared).text,
                           module_label_of(m->ladder.chosen).text);

    kernel.max_threads = attributes.maxThreadsPerBlock;
    kernel.max_dynamic_shared = d->gpu.max_shared_bytes - (int64_t)attributes.sharedSizeBytes;
    /* Only a GPU that has more than the default to give need know the attribute. */
    if (kernel.max_dynamic_shared > attributes.maxDynamicSharedSizeBytes)
        code = cudaFuncSetAttribute(kernel.handle, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                    (int)kernel.max_dynamic_shared);
    if (!cuda_check(d, code, "give a kernel shared memory", err))
        return false;
    m->kernels[index] = kernel;
    return true;
}

static bool find_kernel(cuda_device *cuda, const program *p, int index, cuda_kernel *out,
                        error *err)
{
    cuda_module *m = find_or_load(cuda, p);
    if (!m)
        return fail_memory(err);
    if (!m->ladder.chosen)
        return ladder_fail(&m->ladder, p, &cuda->base, err);
    if (!m->kernels[index].handle && !fetch_kernel(m, index, err))
        return false;
    *out = m->kernels[index];
    return true;
}

bool cuda_find_kernel(device *d, const program *p, int index, cuda_kernel *out, error *err)
{
    cuda_device *cuda = (cuda_device *)d;
    pthread_mutex_lock(&cuda->modules_lock);
    const bool found = find_kernel(cuda, p, index, out, err);
    pthread_mutex_unlock(&cuda->modules_lock);
    return found;
}
