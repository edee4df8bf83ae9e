/* Keeps workers running until every file has a result. When one dies, its files in flight become
 * suspects and are tried singly; a file fails only if it kills a fresh worker all by itself. */
#ifndef BATCH_SUPERVISOR_H
#define BATCH_SUPERVISOR_H

#include "batch/results.h"

typedef struct supervisor supervisor;

/* NULL when memory runs out. */
supervisor *supervisor_new(batch_results *results);

/* Returns when every file has a result, at the first failure with --fail-fast, or when the
 * descriptor `interrupt` becomes readable, which is IMF_ERR_CANCELLED. No file is then in flight.
 */
bool supervisor_run(supervisor *s, progress *shown, int interrupt, error *err);

/* Waits for the last workers, which take a while to give up their GPUs. Takes NULL. */
void supervisor_free(supervisor *s);

#endif
