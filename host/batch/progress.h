/* The progress bar of a batch or a long run, and a batch's summary. */
#ifndef BATCH_PROGRESS_H
#define BATCH_PROGRESS_H

#include "base/log.h"

typedef struct file_counts {
    size_t total, done, failed;
    size_t resumed; /* finished by an earlier run */
} file_counts;

static inline size_t files_left(const file_counts *counts)
{
    return counts->total - counts->done - counts->failed - counts->resumed;
}

/* Must stay where it is from start to end. */
typedef struct progress {
    bool has_bar, was_drawn;
    bool is_immediate; /* so a child must erase the bar, though it cannot see was_drawn */
    double started_ms, next_draw_ms;
    bool run_is_complete; /* as of the last call of progress_draw_run(), at `completed_ms` */
    double completed_ms;
    logger erasing;      /* the default logger meanwhile: it erases the bar before each line */
    const logger *plain; /* the one before, which writes the line */
} progress;

/* There is a bar only on a terminal, and only once `delay_ms` have passed. The lines that this
 * process and its later children log go above it. */
void progress_start(progress *p, double delay_ms);

/* Call one of these often. The second takes a progress, on any thread, as a run's callback. */
void progress_draw_files(progress *p, const file_counts *counts);
void progress_draw_run(void *context, int64_t done, int64_t total);

/* Logs what a batch did. Off a terminal, one that succeeded says nothing without -v. */
void progress_sum_up(const progress *p, const file_counts *counts);

/* Takes the bar away. Does nothing to a zeroed progress. */
void progress_end(progress *p);

#endif
