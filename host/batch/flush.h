#ifndef BATCH_FLUSH_H
#define BATCH_FLUSH_H

#include "batch/journal.h"

/* Waits until the disk has the outputs of every file recorded since the journal's last sync. False,
 * with the cause in errno, if they cannot be written. */
bool flush_outputs(const journal *j);

#endif
