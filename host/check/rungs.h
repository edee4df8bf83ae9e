/* The ways this machine can run a filter: the CPU's kernels, and each form of its GPU code. */
#ifndef CHECK_RUNGS_H
#define CHECK_RUNGS_H

#include "check/verdict.h"
#include "graph/queues.h"

typedef struct rung {
    char name[40]; /* "cpu", "cubin:sm_90" */
    queues *queues;
    bool without_avx2;
} rung;

/* Guarded devices, which last as long as the process. Must stay where it is. */
typedef struct rig {
    device_options options;
    /* The CPU's, and then one for each IMF_MODULE_ kind, whose GPU may be missing. */
    devices devices[IMF_MODULE_SOURCE + 1];
    queues queues[IMF_MODULE_SOURCE + 1];
    error why_no_gpu;
    int driver_version;
} rig;

/* Fails if the options insist on a GPU, and there is none. */
bool rig_open(rig *r, const device_options *options, error *err);

/* Loads the code of a verdict's filter, and returns the number of rungs. Those that are missing
 * go in the verdict as untried, and source that does not compile as a finding. */
int rig_find_rungs(rig *r, verdict *v, rung out[MAX_RUNGS]);

#endif
