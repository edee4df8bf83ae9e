/* A child that sends each output to the disk as soon as it has a record. That blocks whenever the
 * disk is behind, so the workers do not do it: they go on, and can give up the GPU meanwhile. */
#ifndef BATCH_WRITE_BACK_H
#define BATCH_WRITE_BACK_H

#include "batch/plan.h"

typedef struct write_back {
    pid_t child;     /* 0 while there is none */
    int added_bytes; /* an eventfd: the journal's bytes that the child has yet to see */
} write_back;

/* Tells of the records between two offsets of a journal, which follow those told of before. It
 * cannot fail, since only speed depends on it. */
void write_back_add(write_back *w, const batch_plan *plan, const char *journal_path, int64_t start,
                    int64_t end);

void write_back_stop(write_back *w);

#endif
