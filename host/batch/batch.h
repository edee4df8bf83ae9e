/* Many files through one chain. A supervisor plans the work and keeps its results; worker
 * processes do the filtering, so that no file can take the batch down. */
#ifndef BATCH_BATCH_H
#define BATCH_BATCH_H

#include "batch/options.h"

/* False if the batch could not start or go on; files that fail are only logged and counted.
 * It forks, so the process must not have started CUDA or any thread. */
bool batch_run(const batch_options *options, size_t *failures, error *err);

#endif
