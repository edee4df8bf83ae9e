/* Puts a group of outputs on the disk. */
#ifndef BATCH_FLUSH_H
#define BATCH_FLUSH_H

#include "batch/plan.h"

/* Waits until the disk has the outputs named by the records between two offsets of a journal.
 * False, with the cause in errno, if they cannot be written. */
bool flush_outputs(const batch_plan *plan, const char *journal_path, int64_t start, int64_t end);

/* Starts writing those records' outputs to the disk, and does not wait for them to arrive. */
void flush_outputs_begin(const batch_plan *plan, const char *journal_path, int64_t start,
                         int64_t end);

#endif
