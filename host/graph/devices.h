/* The devices that a process filters on, and the choice between them. */
#ifndef GRAPH_DEVICES_H
#define GRAPH_DEVICES_H

#include "base/background.h"
#include "device/gpu.h"

typedef enum device_choice {
    DEVICE_AUTO,
    DEVICE_CPU,
    DEVICE_CUDA,
    DEVICE_PREFER_CUDA, /* like auto, but whatever the size of the job */
} device_choice;

typedef enum gpu_start_stage { GPU_STARTING, GPU_COUNTED, GPU_STARTED } gpu_start_stage;

enum { IMAGES_UNKNOWN = -1 }; /* as in a program that uses the library */

typedef struct device_options {
    device_choice device;
    gpu_options gpu;
    /* How many images the process will filter, over which starting a GPU is spread; 0 is 1. */
    int64_t images;
    int images_at_once; /* how many of them are filtered side by side; 0 is 1 */
    /* May be NULL. Called at each stage, on the thread that starts the GPU, even if it fails. */
    void (*watch_gpu_start)(void *watcher, gpu_start_stage stage, int gpu_count);
    void *watcher;
} device_options;

/* May be used from any thread, and must stay where it is while open. */
typedef struct devices {
    device_options options;
    device *cpu;

    pthread_mutex_t lock;
    background starting;
    atomic_bool gpu_asked_for, is_gpu_starting;
    double asked_at_ms;
    atomic_int cores_lent;           /* while the GPU starts */
    atomic_int_least64_t forgone_ns; /* what a GPU would have saved so far, with IMAGES_UNKNOWN */
    device *gpu;
    error why_no_gpu;
    struct {
        const char *filter;
        imf_status status;
    } notices[32]; /* the fallbacks that the user has been told of */
    size_t notice_count;
} devices;

bool devices_open(devices *d, const device_options *options, error *err);
void devices_close(devices *d); /* does nothing if it is zeroed */

/* What a GPU would change for one image. */
typedef struct gpu_estimate {
    double work;       /* nanoseconds that it takes from one core */
    double bytes;      /* that move to and from it */
    bool decodes;      /* so the cores have nothing to do while it starts */
    bool changes_file; /* it would write the same pixels in other bytes */
} gpu_estimate;

bool devices_favour_gpu(devices *d, device_choice choice, const gpu_estimate *estimate);

/* What a codec's `device_saving_ns` leaves after its launches and waits; 0 for a small image. */
double devices_codec_gain(double saving_ns);

/* Whether a GPU of this size would take longer over `work` than the CPU would, even with `bytes`
 * to copy for the CPU's sake. */
bool devices_gpu_is_slower(const gpu_facts *gpu, double work, bool in_doubles, double bytes);

/* Begins starting the GPU, unless that has been done, and returns at once. */
void devices_start_gpu(devices *d);

/* Call after devices_start_gpu. False if there is plainly no GPU, as on a machine with no driver;
 * true while one is still starting. */
bool devices_expect_gpu(devices *d);

/* The GPU if it has finished starting; otherwise NULL, at once. */
static inline device *devices_started_gpu(const devices *d)
{
    return d->gpu_asked_for && !d->is_gpu_starting ? d->gpu : NULL;
}

/* Whether the caller may do a codec's work while the GPU starts. One core is kept for the start,
 * which takes twice as long if it must share. */
bool devices_lend_core(devices *d);

/* Starts the GPU if need be, and waits for it. If there is one that cannot be used and the CPU may
 * stand in, a notice says so. */
device *devices_gpu(devices *d, error *err);

/* Says that a step is moving to the CPU, once for each filter and kind of reason. */
void devices_tell_fallback(devices *d, const char *filter, const error *why);

#endif
