/* What a batch says about how far it has come. */
#ifndef BATCH_PROGRESS_H
#define BATCH_PROGRESS_H

#include "base/error.h"

typedef struct tally {
    size_t total, done, failed;
    size_t resumed; /* finished by an earlier run */
} tally;

static inline size_t tally_left(const tally *t)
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
void progress_draw(progress *p, const tally *t);

/* In a log, a batch that succeeded says nothing without -v. */
void progress_sum_up(const progress *p, const tally *t);

/* Takes the bar away. */
void progress_end(progress *p);

#endif
