/* The devices that a process filters on, and the choice between them. */
#ifndef RUNNER_ENGINE_H
#define RUNNER_ENGINE_H

#include "base/background.h"
#include "device/gpu.h"

typedef enum device_choice {
    DEVICE_AUTO,
    DEVICE_CPU,
    DEVICE_CUDA,
    DEVICE_PREFER_CUDA, /* like auto, but whatever the size of the job */
} device_choice;

typedef enum gpu_start_stage { GPU_STARTING, GPU_COUNTED, GPU_STARTED } gpu_start_stage;

typedef struct engine_options {
    device_choice device;
    gpu_options gpu;
    /* How many images the process will filter, over which starting a GPU is spread; 0 is 1. */
    int64_t images;
    int lanes; /* how many of them are filtered side by side; 0 is 1 */
    /* May be NULL. Called at each stage, on the thread that starts the GPU, and even if it fails.
     */
    void (*watch_gpu_start)(void *watcher, gpu_start_stage stage, int gpu_count);
    void *watcher;
} engine_options;

/* May be used from any thread, and must stay where it is while open. */
typedef struct engine {
    engine_options options;
    device *cpu;
    double gpu_start_ns; /* what `auto` expects a GPU to add to the process */

    pthread_mutex_t lock;
    background starting;
    atomic_bool gpu_asked_for;
    device *gpu;
    error why_no_gpu;
    struct {
        const char *filter;
        imf_status status;
    } told[32]; /* the notices given */
    size_t told_count;
} engine;

bool engine_open(engine *e, const engine_options *options, error *err);
void engine_close(engine *e); /* does nothing to a zeroed engine */

/* Whether a job that takes `work` nanoseconds on one core, and moves `bytes` to and from a GPU,
 * should have one. */
bool engine_favours_gpu(const engine *e, double work, double bytes);

/* Begins starting the GPU, unless that has been done, and returns at once. */
void engine_start_gpu(engine *e);

/* Waits for it. A GPU that is there but cannot be used earns a notice, if the CPU may stand in. */
device *engine_gpu(engine *e, error *err);

/* Says that a step is moving to the CPU, once for each filter and kind of reason. */
void engine_tell_fallback(engine *e, const char *filter, const error *why);

/* One thread's way to the engine's devices. */
typedef struct lane {
    engine *engine;
    queue cpu, gpu;
} lane;

lane lane_open(engine *e);
void lane_close(lane *l);

/* The GPU's queue, made on first use. */
queue *lane_gpu(lane *l, error *err);

/* Between images: waits for the GPU, which shows whether it is lost, and lets other lanes have the
 * memory that this one used. */
void lane_rest(lane *l);

static inline bool lane_gpu_is_lost(const lane *l)
{
    return l->gpu.device && l->gpu.device->lost;
}

#endif
