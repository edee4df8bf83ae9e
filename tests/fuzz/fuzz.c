#include "fuzz.h"

#include "device/cpu/cpu.h"

#include "base/installation.h"
#include "base/parallel.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static registry plugins;

/* libFuzzer calls this first, and follows only the code that is loaded by then. */
int LLVMFuzzerInitialize(int *argc, char ***argv);

int LLVMFuzzerInitialize(int *argc, char ***argv) /* NOLINT(readability-non-const-parameter) */
{
    (void)argc, (void)argv;
    parallel_set_threads(1);
    error err;
    const path_text prefix = installation_prefix();
    fuzz_require(registry_open(&plugins,
                               &(plugin_search){.path = getenv("IMGFILTER_PLUGIN_PATH"),
                                                .prefix = prefix.text},
                               &err),
                 "the plugins load");
    return 0;
}

registry *fuzz_plugins(void)
{
    fuzz_require(registry_has_filter(&plugins, "kmeans"), "kmeans is on IMGFILTER_PLUGIN_PATH");
    return &plugins;
}

void fuzz_require(bool holds, const char *expectation)
{
    if (holds)
        return;
    fprintf(stderr, "not so: %s\n", expectation);
    abort();
}

const char *fuzz_file(const void *data, size_t size)
{
    static char path[32];
    static int file;
    if (!*path) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    fuzz_require(pwrite(file, data, size, 0) == (ssize_t)size && ftruncate(file, (off_t)size) == 0,
                 "the input is stored");
    return path;
}

char *fuzz_text(const uint8_t *data, size_t size)
{
    char *text = calloc(size + 1, 1);
    if (!text)
        abort();
    return memcpy(text, data, size);
}

codec_device fuzz_codec_device(void)
{
    static queue cpu;
    if (!cpu.device) {
        setenv("IMGFILTER_NO_POOL", "1", true);
        cpu.device = cpu_device_open();
    }
    return (codec_device){&cpu, &cpu.device->memory};
}
