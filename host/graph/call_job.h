/* The job behind a call: how it gets at frames, and the services that it gives the filter. */
#ifndef GRAPH_CALL_JOB_H
#define GRAPH_CALL_JOB_H

#include "graph/call.h"

typedef struct call_job {
    job job;
    call *call;
    queues *queues;
    int32_t place; /* among the call's slices, of the one that rows and notes are about */
    int64_t rows_seen;
    bool has_fetched;
    call_input needed; /* for imf_fetch_needed; `first` is a place in what needs() names */
} call_job;

/* The job starts with the host's own kernels as its program. */
void call_job_begin(call_job *cj, call *c, queues *q, queue *on);
bool call_job_finish(call_job *cj, error *err);

/* Like the job's other calls, these do nothing once it has failed. */

/* Brings planes to the job's device, and lets it use them. An empty view gives no data. */
imf_buffer call_job_lend(call_job *cj, view planes, bool writable);

/* The colours of an input's slices as one view, which is a copy unless they adjoin. */
view call_job_join(call_job *cj, const call_input *input);

/* In a filter on volumes, the planes of the job's colour among those of slices with `colors`. */
imf_buffer call_job_pick_color(const call_job *cj, imf_buffer planes, int32_t colors);

#endif
