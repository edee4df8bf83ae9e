/* Resume records of version 1, which imgfilter 0.1.0 wrote. They hold only sizes and modification
 * times, so the time of the records' own file stands in for the rest: a plugin or an input that has
 * changed since then may not be the one that gave the result. */
#ifndef BATCH_OLD_RECORDS_H
#define BATCH_OLD_RECORDS_H

#include "batch/output_log.h"
#include "batch/records.h"

/* Enters in the log the outputs that such records show a batch to have written. */
bool old_records_adopt_outputs(output_log *log, error *err);

/* Reads the rest of a file of version 1. For each of the plan's inputs whose result a record can
 * vouch for, it calls `take` with a record of the present version. */
typedef void upgraded_record_fn(void *context, size_t index, const record *r);
void old_records_upgrade(record_reader *reader, const batch_plan *plan, uint64_t recipe,
                         upgraded_record_fn *take, void *context);

#endif
