/* Which GPU a thread's CUDA calls go to, and whether this process may make any. */
#ifndef DEVICE_CUDA_CONTEXT_H
#define DEVICE_CUDA_CONTEXT_H

#include "device/device.h"

#include <cuda_runtime_api.h>

/* Call once the driver has started. Further calls do nothing. */
void cuda_note_started(void);

/* Fails in a process that was forked after the driver had started. */
bool cuda_check_not_forked(error *err);

/* Makes a GPU the thread's current one, and starts it if need be. */
cudaError_t cuda_select(int index);

/* Every way into the back end begins with this, because a new thread's calls would otherwise go to
 * GPU 0, and start it. */
bool cuda_enter(device *d, error *err);

#endif
