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

/* Starts the driver, which takes a tenth of a second or more, and does not survive fork(). */
gpu_survey gpu_look(void);

typedef struct gpu_options {
    int index;
    int32_t only_module; /* an IMF_MODULE_ kind, or 0 */
    size_t memory_limit;
} gpu_options;

/* After gpu_look has found one. */
device *gpu_open(const gpu_options *options, error *err);

#endif
