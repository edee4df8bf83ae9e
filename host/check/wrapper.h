/* Stands between a filter and the host: waits for each launch, and then inspects its buffers.
 * One run at a time is wrapped in a process. */
#ifndef CHECK_WRAPPER_H
#define CHECK_WRAPPER_H

#include "check/verdict.h"

typedef struct wrapper {
    verdict *verdict;
    bool without_avx2;
    bool wants_mock_gpu; /* for the first calls of scan() and run(); see mock_gpu.h */
    bool restarts_scan;  /* after its first slice, as the host does when a GPU fails */

    /* What it saw. */
    double work;                           /* as setup() planned it, for all slices */
    bool is_reentrant, reads_other_slices; /* as setup() planned */
    bool has_scanned, has_run;
    bool writes_floats; /* which the host rounds into the output */
    bool launch_failed; /* a launch was refused, or faulted */
    char writer[96];    /* the last kernel that was given the output, or else the last of all */
    bool writer_has_output;

    filter wrapped;
} wrapper;

/* Returns the filter to run in place of the verdict's. `w` must stay where it is meanwhile. */
const filter *wrapper_begin(wrapper *w);

#endif
