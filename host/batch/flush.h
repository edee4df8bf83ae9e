/* Puts a group of outputs on the disk. */
#ifndef BATCH_FLUSH_H
#define BATCH_FLUSH_H

#include "batch/plan.h"

/* Waits until the disk has the outputs named by the records between two offsets of a journal.
 * False, with the cause in errno, if they cannot be written. */
bool flush_outputs(const batch_plan *plan, const char *journal_path, int64_t start, int64_t end);

/* Only starts them on their way there. */
void flush_outputs_begin(const batch_plan *plan, const char *journal_path, int64_t start,
                         int64_t end);

#endif
