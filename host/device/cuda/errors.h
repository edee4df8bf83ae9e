/* Turns CUDA's codes into sentences. docs/troubleshooting.md has a row for each. */
#ifndef DEVICE_CUDA_ERRORS_H
#define DEVICE_CUDA_ERRORS_H

#include "device/device.h"

#include <cuda_runtime_api.h>

/* Records the cause in words, with the cure if there is one, and then CUDA's name for it. */
bool cuda_fail(error *err, cudaError_t code);

/* Returns whether a call succeeded, and marks the device as lost if a kernel was stopped.
 * `doing` completes "cannot". */
bool cuda_check(device *d, cudaError_t code, const char *doing, error *err);

#endif
