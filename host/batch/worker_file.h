/* One input of a batch, from its path to its outputs and its resume record. */
#ifndef BATCH_WORKER_FILE_H
#define BATCH_WORKER_FILE_H

#include "base/text_buffer.h"
#include "batch/budget.h"
#include "batch/fingerprint.h"
#include "batch/overwrite.h"
#include "batch/results.h"

#include <stdatomic.h>

/* Which file a thread has in flight. */
typedef struct thread_status {
    atomic_bool busy;
    atomic_size_t index;
    _Atomic double started_ms; /* infinite while the file waits its turn */
} thread_status;

/* The caller sets the members up to `status`, and zeroes the rest. */
typedef struct worker_file {
    batch_results *results;
    size_t index;
    budget *budget;
    bool alone; /* takes the whole budget */
    shared_images *fixed_images;
    thread_status *status;

    report report;
    record record;

    path_text input;
    const image_source *source; /* the series at hand; NULL until one is filtered */
    bool has_skipped_series;
    bool lacks_tiff_format; /* the last image named needs --format tiff */
    file_output *outputs;   /* in the order of the plan's */
    text_buffer *rows;      /* one for each output; open only for a table */
    output_guard guard;
    record_builder builder;
    uint64_t bytes_taken;
} worker_file;

/* Filters the input. All that happened, failure included, is then in f->report, and after a
 * success f->record is complete. Free the file either way. */
bool worker_file_run(worker_file *f);
void worker_file_free(worker_file *f);

#endif
