/* A chain bound to an input and to outputs. A run belongs to one thread.
 *
 * Open it once for an input. Then, for each value of the sweep, plan it and execute it. */
#ifndef GRAPH_RUN_H
#define GRAPH_RUN_H

#include "graph/chain.h"
#include "graph/outcome.h"
#include "graph/run_options.h"

typedef struct run run;

/* The source stays the caller's, and its name is the input's in messages and templates. */
run *run_open(const chain *c, image_source *source, queues *q, const run_options *options,
              error *err);
void run_close(run *r); /* takes NULL */

/* Reads the second images' headers and calls every setup(). If a GPU is worth it, that begins
 * starting. No pixels are read, but for those of selections. */
bool run_plan(run *r, int32_t sweep_index, error *err);

/* These describe the last plan, and last until the next. */
const image_info *run_image(const run *r, int step);
double run_peak_bytes(const run *r); /* about the most memory that it needs at once */

/* Computes the outputs, all of them together, and waits for the device. Once for each plan. */
bool run_execute(run *r, const run_output *outputs, int count, error *err);

const step_outcome *run_outcome(const run *r, int step);

/* How long the run has waited, over all its plans, for its input and for its sinks. */
double run_read_ms(const run *r);
double run_write_ms(const run *r);

#endif
