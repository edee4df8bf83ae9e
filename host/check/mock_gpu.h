/* Finds, with no GPU, a filter whose host side would touch a GPU's memory. */
#ifndef CHECK_MOCK_GPU_H
#define CHECK_MOCK_GPU_H

#include <imgfilter/plugin.h>

/* Calls `call` in a child process, with a job that claims to be on a GPU. Its buffers point to
 * memory that cannot be touched, its kernels do nothing, and imf_read gives zeros. Returns whether
 * the filter touched a buffer; any other outcome may come from the mock, and means nothing. */
bool mock_gpu_finds_access(imf_run_fn *call, const imf_job *job);

#endif
