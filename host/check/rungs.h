/* A rung is a way in which this machine can run a filter: the CPU's kernels, with or without AVX2,
 * or one form of its GPU code. */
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
typedef struct rung_devices {
    device_options options;
    /* The CPU's, and then one for each IMF_MODULE_ kind, whose GPU may be missing. */
    devices devices[IMF_MODULE_SOURCE + 1];
    queues queues[IMF_MODULE_SOURCE + 1];
    error why_no_gpu;
    int driver_version;
} rung_devices;

/* Fails if the options insist on a GPU, and there is none. */
bool rung_devices_open(rung_devices *r, const device_options *options, error *err);

/* Loads the code of a verdict's filter, and returns the number of rungs. Those that are missing
 * go in the verdict as untried, and source that does not compile as a finding. */
int rung_devices_find_rungs(rung_devices *r, verdict *v, rung out[MAX_RUNGS]);

#endif
