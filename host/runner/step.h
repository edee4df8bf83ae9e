/* The inside of a pipeline, shared by the files that plan and run it. */
#ifndef RUNNER_STEP_H
#define RUNNER_STEP_H

#include "runner/pipeline.h"
#include "runner/table.h"

typedef struct step {
    const filter *filter;
    job setup; /* holds the memory that setup() asked for */
    imf_plan plan;
    const image_info *in;
    image_info out;
    const selection *selection; /* NULL if there is none, or none any more */

    bool wants_gpu;
    bool range_wanted; /* by a later step */
    step_outcome outcome;
} step;

struct pipeline {
    pipeline_request request;
    pipeline_outputs outputs;
    arena memory;
    double write_ms;

    /* Rows go to the table only in the pass that is for it. */
    bool table_pass;
    table_writer table;

    int step_count;
    step steps[];
};

static inline bool step_needs_gpu(const step *s)
{
    return s->plan.needs_gpu || !program_runs_on_cpu(&s->filter->plugin->program);
}

/* Makes slice `index` of what leaves a step; step -1 is the chain's input. The caller releases the
 * frame, which is empty after a failure. */
bool step_produce(pipeline *p, int step_at, int32_t index, frame *out, error *err);

/* Puts the input's name and the filter's before a step's error. Returns false. */
bool step_fail(const pipeline *p, const step *s, error *err);

#endif
