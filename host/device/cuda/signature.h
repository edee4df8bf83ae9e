/* Compares a kernel in a GPU module with its declaration in the plugin. */
#ifndef DEVICE_CUDA_SIGNATURE_H
#define DEVICE_CUDA_SIGNATURE_H

#include "base/error.h"

#include <cuda_runtime_api.h>

/* Fails unless the number and the sizes of the parameters agree. */
bool cuda_check_signature(cudaLibrary_t library, cudaKernel_t handle, const imf_kernel *declared,
                          error *err);

#endif
