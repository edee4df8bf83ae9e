/* Compiles a plugin's embedded source with NVRTC. It needs neither a GPU nor CUDA's headers: the
 * library is opened on first use. Any thread may call it. */
#ifndef DEVICE_CUDA_NVRTC_H
#define DEVICE_CUDA_NVRTC_H

#include "device/cuda/cubin_cache.h"

typedef struct nvrtc_target {
    int architecture;   /* 90 for sm_90 */
    int driver_version; /* 12090 for 12.9, which limits the NVRTC to use; 0 if any will do */
} nvrtc_target;

/* Gives the cubin for a source, from the cache if it is there. Fails with IMF_ERR_FILTER if the
 * source has errors, and IMF_ERR_DEVICE if no NVRTC suits the target. */
bool nvrtc_compile(const char *source, nvrtc_target target, cubin *out, error *err);

#endif
