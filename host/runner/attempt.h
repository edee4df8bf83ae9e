/* A filter's run() for one slice, with the runner's chores around it. */
#ifndef RUNNER_ATTEMPT_H
#define RUNNER_ATTEMPT_H

#include "runner/step.h"

/* Start with `pipeline`, `step` and `in` set, and the rest zero. */
typedef struct attempt {
    job job;
    pipeline *pipeline;
    step *step;
    /* The slice going in. For a whole-stack filter, only the ranges of the first it fetches. */
    frame *in;
    bool has_fetched;
    bool upstream_failed; /* the error is an earlier step's, or a file's, and complete */
    int64_t rows_seen;
    int64_t rows_to_skip; /* those that an earlier try wrote */
} attempt;

/* Makes slice `index` on a queue's device. After a failure, it may be called again with another. */
bool attempt_on(attempt *a, queue *q, int32_t index, frame *out, error *err);

#endif
