#include "codec/roi/libzip.h"

#include "base/installation.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>

const libzip_functions *_Atomic libzip;

/* Threads that race here get the same module, which is never closed. */
bool libzip_load(error *err)
{
    if (libzip)
        return true;
    char path[PATH_MAX + 64];
    snprintf(path, sizeof path, "%s/" LIB_DIR "/imgfilter/zip.so", installation_prefix().text);
    errno = 0;
    void *module = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    const libzip_functions *functions = module ? dlsym(module, "imgfilter_libzip") : NULL;
    if (!functions && errno == ENOMEM)
        return fail_memory(err);
    if (!functions)
        return fail(err, IMF_ERR_FILTER, "imgfilter's zip module cannot be loaded: %s", dlerror());
    libzip = functions;
    return true;
}
