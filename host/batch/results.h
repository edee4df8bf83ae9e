/* What has become of each input of a batch, and the tables and report that are made from that. */
#ifndef BATCH_RESULTS_H
#define BATCH_RESULTS_H

#include "batch/conflicts.h"
#include "batch/journal.h"
#include "batch/output_log.h"
#include "batch/progress.h"

/* The result of one input. The texts need not end in a zero. */
typedef struct file_result {
    size_t index;
    blob failure;  /* the message; empty if the input is done */
    record record; /* if it is done */
    blob report;   /* its line; may be empty for a failure */
} file_result;

typedef struct batch_results {
    const batch_plan *plan;
    conflicts conflicts;
    state_folder folder;
    output_log outputs;
    journal journal;
    file_counts counts;
    bool *failed;

    /* The report's lines wait in a temporary file, in the order in which they came. */
    FILE *report_lines;
    int64_t *report_offsets; /* plus 1; 0 for an input that has no line */
    arena memory;
} batch_results;

/* Refuses a plan that would replace files which it may not, and finds what earlier runs
 * finished. Unless this is a dry run, it also makes and locks the output folder. Close the results
 * even after a failure. */
bool results_open(batch_results *r, const batch_plan *plan, error *err);
void results_close(batch_results *r);

/* Whether an input is done or has failed. */
static inline bool results_has(const batch_results *r, size_t index)
{
    return r->failed[index] || journal_has(&r->journal, index);
}

/* These log a failure. An input that already has a result keeps it. */
void results_add(batch_results *r, const file_result *result);
void results_add_failure(batch_results *r, size_t index, const char *message);

/* Waits for the disk, and writes the report and, if no input was left untried, the tables. */
bool results_finish(batch_results *r, error *err);

#endif
