/* The way in to the CUDA back end, for code that must not see CUDA's headers. */
#ifndef DEVICE_GPU_H
#define DEVICE_GPU_H

#include "device/device.h"

typedef struct gpu_survey {
    int runtime_version, driver_version; /* 12090 for 12.9; 0 if there is none */
    int count;
    /* If count is 0: the reason, and whether it is a fault rather than a machine with no GPU. */
    error why_none;
    bool unusable;
} gpu_survey;

/* Starts the driver, which takes a tenth of a second or more. A child that is forked afterwards
 * cannot use a GPU, and is told so. */
gpu_survey gpu_look(void);

typedef struct gpu_options {
    int index;
    /* If another process has that GPU to itself, the following ones are tried in turn. */
    bool passes_over_busy;
    /* Many threads use the GPU at once, so one that waits for it must not hold up the others. This
     * changes how the whole process waits for that GPU. */
    bool is_crowded;
    int32_t only_module; /* an IMF_MODULE_ kind, or 0 */
    size_t memory_limit;
    /* May be NULL. Called before and after kernels are compiled for the GPU, which can take
     * seconds and holds up every queue. Calls for one GPU never overlap. */
    void (*watch_compiling)(void *watcher, bool is_compiling);
    void *watcher;
} gpu_options;

/* Call after gpu_look has found a GPU. */
device *gpu_open(const gpu_options *options, error *err);

/* Using a GPU makes it the calling thread's current CUDA device. This gives the thread back the
 * context that it had before, or none, and is for the moment that control returns to another
 * program. It costs nothing if the thread has not used a GPU since the last call. */
void gpu_restore_thread(void);

#endif
