/* Finds, with no GPU, a filter whose host side would touch a GPU's memory. */
#ifndef CHECK_DRY_RUN_H
#define CHECK_DRY_RUN_H

#include <imgfilter/plugin.h>

/* Calls `call` in a child process, with a job that claims to be on a GPU. Its buffers point to
 * memory that cannot be touched, its kernels do nothing, and imf_read gives zeros. Returns whether
 * the filter touched a buffer; any other outcome may come from the pretence, and means nothing. */
bool dry_run_touches_buffers(imf_run_fn *call, const imf_job *job);

#endif
