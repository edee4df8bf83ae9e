#include "device/cuda/nvrtc.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/paths.h"
#include "base/text.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { OLDEST_MAJOR = 12, NEWEST_KNOWN_MAJOR = 13, COMPILATION_FAILED = 6, ERRORS_SHOWN = 3 };

/* An opened library. Its functions return 0 for success. */
typedef struct nvrtc {
    int (*version)(int *major, int *minor);
    int (*count_architectures)(int *count);
    int (*list_architectures)(int *numbers);
    int (*create)(void **unit, const char *source, const char *name, int header_count,
                  const char *const *headers, const char *const *header_names);
    int (*compile)(void *unit, int option_count, const char *const *options);
    int (*log_size)(void *unit, size_t *size);
    int (*log)(void *unit, char *text);
    int (*cubin_size)(void *unit, size_t *size);
    int (*cubin)(void *unit, char *data);
    int (*destroy)(void **unit);
    const char *(*describe)(int result);

    int major, minor;
    long long file_size; /* tells apart the updates of one version */
} nvrtc;

static const struct {
    const char *name;
    size_t offset;
} symbols[] = {
    {"nvrtcVersion", offsetof(nvrtc, version)},
    {"nvrtcGetNumSupportedArchs", offsetof(nvrtc, count_architectures)},
    {"nvrtcGetSupportedArchs", offsetof(nvrtc, list_architectures)},
    {"nvrtcCreateProgram", offsetof(nvrtc, create)},
    {"nvrtcCompileProgram", offsetof(nvrtc, compile)},
    {"nvrtcGetProgramLogSize", offsetof(nvrtc, log_size)},
    {"nvrtcGetProgramLog", offsetof(nvrtc, log)},
    {"nvrtcGetCUBINSize", offsetof(nvrtc, cubin_size)},
    {"nvrtcGetCUBIN", offsetof(nvrtc, cubin)},
    {"nvrtcDestroyProgram", offsetof(nvrtc, destroy)},
    {"nvrtcGetErrorString", offsetof(nvrtc, describe)},
};

/* Kernels written for nvcc include these by habit. NVRTC lacks the files, and has built in most
 * of what they declare. */
static const char *const header_names[] = {
    "stdint.h", "math.h", "stdio.h", "cuda.h", "cuda_runtime.h", "device_launch_parameters.h"};
static const char FIXED_WIDTH_TYPES[] =
    "typedef signed char int8_t; typedef unsigned char uint8_t; typedef short int16_t;"
    "typedef unsigned short uint16_t; typedef int int32_t; typedef unsigned int uint32_t;"
    "typedef long int64_t; typedef unsigned long uint64_t;\n";
static const char *const headers[COUNT_OF(header_names)] = {FIXED_WIDTH_TYPES, "", "", "", "", ""};

/* NVRTC opens this second library by name, which fails if their folder is off the library path. */
static void open_builtins(const char *nvrtc_path, const nvrtc *n)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%.*slibnvrtc-builtins.so.%d.%d",
             (int)(path_leaf(nvrtc_path) - nvrtc_path), nvrtc_path, n->major, n->minor);
    dlopen(path, RTLD_LAZY | RTLD_LOCAL);
}

/* The library stays open, since the next plugin may need it too. */
static bool open_library(const char *path, nvrtc *n)
{
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    void *address = NULL;
    for (size_t i = 0; i < COUNT_OF(symbols); i++) {
        address = library ? dlsym(library, symbols[i].name) : NULL;
        if (!address)
            return false;
        memcpy((char *)n + symbols[i].offset, &address, sizeof address);
    }
    Dl_info found;
    struct stat file;
    n->file_size = dladdr(address, &found) && stat(found.dli_fname, &file) == 0 ? file.st_size : 0;
    if (n->version(&n->major, &n->minor) != 0)
        return false;
    open_builtins(path, n);
    return true;
}

static bool check_architecture(const nvrtc *n, int architecture, error *err)
{
    int known[256], count = 0;
    if (n->count_architectures(&count) != 0 || count > (int)COUNT_OF(known) ||
        n->list_architectures(known) != 0)
        count = 0;
    for (int i = 0; i < count; i++)
        if (known[i] == architecture)
            return true;
    return fail(err, IMF_ERR_DEVICE, "NVRTC %d.%d cannot compile for sm_%d; install %s one",
                n->major, n->minor, architecture,
                count && architecture < known[0] ? "an older" : "a newer");
}

/* A driver loads the cubins of any compiler up to its own major version. */
static bool find_library(nvrtc_target target, nvrtc *n, error *err)
{
    static const char *const folders[] = {"", "/usr/local/cuda/lib64/"};
    const char *chosen = getenv("IMGFILTER_NVRTC");
    if (chosen && *chosen) {
        if (!open_library(chosen, n))
            return fail(err, IMF_ERR_DEVICE, "IMGFILTER_NVRTC=%s is not an NVRTC library", chosen);
        return check_architecture(n, target.architecture, err);
    }

    const int newest = target.driver_version ? target.driver_version / 1000 : NEWEST_KNOWN_MAJOR;
    error_set(err, IMF_ERR_DEVICE,
              "NVRTC (libnvrtc.so.%d) is not installed; its package is cuda-nvrtc from NVIDIA or "
              "conda-forge, or libnvrtc%d from Debian or Ubuntu",
              newest, newest);
    for (int major = newest; major >= OLDEST_MAJOR; major--) {
        for (size_t i = 0; i < COUNT_OF(folders); i++) {
            char path[PATH_MAX];
            snprintf(path, sizeof path, "%slibnvrtc.so.%d", folders[i], major);
            if (open_library(path, n) && check_architecture(n, target.architecture, err))
                return true;
        }
    }
    return false;
}

/* NVRTC's log quotes the source around each error. A message is one line, so it takes only the
 * first few errors themselves. */
static bool fail_compiling(const nvrtc *n, void *unit, int result, error *err)
{
    error_set(err, result == COMPILATION_FAILED ? IMF_ERR_FILTER : IMF_ERR_DEVICE,
              "NVRTC %d.%d cannot compile it", n->major, n->minor);
    size_t size;
    char *log = unit && n->log_size(unit, &size) == 0 ? calloc(1, size + 1) : NULL;
    int shown = 0;
    char *rest = log && n->log(unit, log) == 0 ? log : NULL;
    while (rest && shown < ERRORS_SHOWN) {
        const char *line = strsep(&rest, "\n");
        if (*line != ' ' && (strstr(line, "error:") || strstr(line, "error #") ||
                             strstr(line, "ptxas error") || strstr(line, "ptxas fatal")))
            text_append(err->message, sizeof err->message, "%s%s", shown++ ? "; " : ": ", line);
    }
    if (!shown)
        text_append(err->message, sizeof err->message, ": %s", n->describe(result));
    free(log);
    return false;
}

static bool take_cubin(const nvrtc *n, void *unit, cubin *out, error *err)
{
    out->data = n->cubin_size(unit, &out->size) == 0 ? malloc(out->size) : NULL;
    if (out->data && n->cubin(unit, out->data) == 0)
        return true;
    free(out->data);
    *out = (cubin){0};
    return fail_memory(err);
}

static bool run_compiler(const nvrtc *n, const char *source, const char *const *options, int count,
                         cubin *out, error *err)
{
    void *unit = NULL;
    const double start = clock_ms();
    int result = n->create(&unit, source, "kernels.cu", COUNT_OF(headers), headers, header_names);
    if (result == 0)
        result = n->compile(unit, count, options);
    bool ok;
    if (result == 0)
        ok = take_cubin(n, unit, out, err);
    else
        ok = fail_compiling(n, unit, result, err);
    n->destroy(&unit);
    log_line(LOG_VERBOSE, "NVRTC %d.%d took %.0f ms", n->major, n->minor, clock_ms() - start);
    return ok;
}

bool nvrtc_compile(const char *source, nvrtc_target target, cubin *out, error *err)
{
    *out = (cubin){0};
    nvrtc n;
    if (!find_library(target, &n, err))
        return false;

    char architecture[48], *key;
    snprintf(architecture, sizeof architecture, "--gpu-architecture=sm_%d", target.architecture);
    const char *const options[] = {architecture, "--std=c++17", "--fmad=false", "--device-int128"};
    char settings[256] = "";
    for (size_t i = 0; i < COUNT_OF(options); i++)
        text_append(settings, sizeof settings, " %s", options[i]);
    if (asprintf(&key, "NVRTC %d.%d (%lld)%s\n%s%s", n.major, n.minor, n.file_size, settings,
                 FIXED_WIDTH_TYPES, source) < 0)
        return fail_memory(err);

    const bool is_cached = cubin_cache_load(key, out);
    if (!is_cached && run_compiler(&n, source, options, COUNT_OF(options), out, err))
        cubin_cache_store(key, out);
    free(key);
    return out->data != NULL;
}
