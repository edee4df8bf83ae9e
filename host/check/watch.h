/* Stands between a filter and the host: waits for each launch, and then inspects its buffers.
 * One run at a time is watched in a process. */
#ifndef CHECK_WATCH_H
#define CHECK_WATCH_H

#include "check/verdict.h"

typedef struct watch {
    verdict *verdict;
    bool without_avx2;
    bool wants_dry_run; /* of the filter's next call; see dry_run.h */

    /* What it saw. */
    double work;        /* as setup() planned it, for all slices */
    bool writes_floats; /* which the host rounds into the output */
    bool launch_failed; /* a launch was refused, or faulted */
    char writer[96];    /* the last kernel that was given the output, or else the last of all */
    bool writer_has_output;

    filter stand_in;
} watch;

/* Returns the filter to run in place of the verdict's. `w` must stay where it is meanwhile. */
const filter *watch_begin(watch *w);

#endif
