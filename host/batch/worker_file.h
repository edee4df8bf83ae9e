/* One input of a batch, from its path to its outputs and its resume record. */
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
    shared_images *fixed_images;
    atomic_bool *cores_decode; /* is set if a GPU would leave most of the reading to a core */
    thread_status *status;

    report report;
    record record;

    path_text input;
    const image_source *source; /* the series at hand; NULL until one is filtered */
    bool has_skipped_series;
    file_output *outputs; /* in the order of the plan's */
    text_buffer *rows;    /* likewise; open for the tables */
    output_guard guard;
    record_builder builder;
    uint64_t bytes_taken;
} worker_file;

/* Filters the input. All that happened, failure included, is then in f->report, and after a
 * success f->record is complete. Free the file either way. */
bool worker_file_run(worker_file *f);
void worker_file_free(worker_file *f);

#endif
