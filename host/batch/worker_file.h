/* One input of a batch, from its path to its outputs and its rows. */
#ifndef BATCH_WORKER_FILE_H
#define BATCH_WORKER_FILE_H

#include "base/text_buffer.h"
#include "batch/budget.h"
#include "batch/fingerprint.h"
#include "batch/overwrite.h"
#include "batch/worker.h"

/* Start with the first group set, and the rest zero. */
typedef struct worker_file {
    batch_results *results;
    size_t index;
    budget *budget;
    bool alone; /* takes the whole budget */
    thread_status *status;

    path_text input;
    report report;
    output_guard guard;
    record_builder builder;
    record record;
    text_buffer rows;
    uint64_t bytes_taken;
} worker_file;

/* All that happened, failure included, is in f->report. Free the file either way. */
bool worker_file_run(worker_file *f, queues *l);
void worker_file_free(worker_file *f);

#endif
