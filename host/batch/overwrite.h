/* Decides which existing files a batch may replace: those that a batch wrote for the same input,
 * or any with --overwrite. */
#ifndef BATCH_OVERWRITE_H
#define BATCH_OVERWRITE_H

#include "batch/output_log.h"

/* Refuses the plan, with IMF_ERR_USAGE, if a file is in the way of one of this shard's outputs.
 * It also brings the log's entries for those outputs up to date, so call it before the log is
 * started. */
bool overwrite_check_plan(output_log *log, error *err);

/* Guards the outputs of one input while they are written, since files can appear during a batch. */
typedef struct output_guard {
    output_log *log;
    input_key owner;
} output_guard;

/* Returns the guard of the tables that are saved for the whole batch. Their input is taken to be
 * the first folder that the batch is given, or else the folder of its first file. */
output_guard overwrite_guard_for_tables(output_log *log);

/* Returns options under which committing a file fails if something is in its way, and otherwise
 * enters it in the log. The guard must outlast the files. */
output_options overwrite_guard_options(output_guard *guard);

#endif
