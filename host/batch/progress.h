/* What a batch says about how far it has come. */
#ifndef BATCH_PROGRESS_H
#define BATCH_PROGRESS_H

#include "base/error.h"

typedef struct file_counts {
    size_t total, done, failed;
    size_t resumed; /* finished by an earlier run */
} file_counts;

static inline size_t files_left(const file_counts *t)
{
    return t->total - t->done - t->failed - t->resumed;
}

typedef struct progress {
    double started_ms, drawn_ms;
    FILE *plain_stderr; /* set while there is a bar */
} progress;

/* There is a bar only on a terminal. Lines that this process and its later children write to
 * `stderr` then go above it. */
void progress_start(progress *p);

/* Call often. */
void progress_draw(progress *p, const file_counts *t);

/* In a log, a batch that succeeded says nothing without -v. */
void progress_sum_up(const progress *p, const file_counts *t);

/* Takes the bar away. */
void progress_end(progress *p);

#endif
