/* The results of one execution of a run: its images as arrays, and its tables as columns. */
#ifndef API_RUN_RESULTS_H
#define API_RUN_RESULTS_H

#include "api/array_sink.h"
#include "files/file_run.h"

/* The caller sets the members up to `workspace`, and zeroes the rest. */
typedef struct run_results {
    const chain *chain;
    const imgfilter_options *options;
    const axes *input_axes; /* NULL for a file */
    int32_t device;         /* that images end on */
    imgfilter_context *context;
    workspace *workspace;

    file_output *wanted;
    struct gathered **firsts; /* for each of those, its result for the sweep's first value */
    int wanted_count;
    struct gathered *items;
    int32_t count;
    arena memory;
} run_results;

/* Sends the outputs of `files` here. */
bool run_results_attach(run_results *o, file_run *files, error *err);

/* Call after the chain has been executed. */
bool run_results_finish(run_results *o, queues *q, error *err);

/* NULL past the last. */
const imgfilter_result *run_results_get(const run_results *o, int32_t index);

void run_results_free(run_results *o); /* leaves them zeroed */

#endif
