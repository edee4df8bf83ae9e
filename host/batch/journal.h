/* This batch's resume records: one for each finished file, with its rows of the table. */
#ifndef BATCH_JOURNAL_H
#define BATCH_JOURNAL_H

#include "batch/plan.h"
#include "batch/state_folder.h"

typedef struct journal {
    const batch_plan *plan;
    const state_folder *folder;
    uint64_t recipe;
    int64_t *offsets; /* of each file's record; 0 if it has none */

    const char *name;
    FILE *file;
    int64_t size, synced_size;
    bool took_over_unsynced;

    /* A child waits for the disk, so that nobody else has to. */
    pid_t syncer;
    int64_t syncing_size;
    double sync_started_ms;
    arena memory;
} journal;

/* With --resume, takes over the records that still hold, from whichever batches left them in the
 * folder. If that is not claimed, it only finds them. Close the journal even after a failure. */
bool journal_open(journal *j, const batch_plan *plan, const state_folder *folder, error *err);
void journal_close(journal *j);

static inline bool journal_has(const journal *j, size_t index)
{
    return j->offsets[index] != 0;
}

/* `rows` is NULL if the batch makes no table. A failure leaves the journal as it was. */
bool journal_add(journal *j, size_t index, uint64_t stamp, const char *rows, size_t rows_size,
                 error *err);

/* Call often. Several times a second it starts putting the outputs so far on the disk. */
bool journal_tend(journal *j, error *err);

/* Ends the child that does that, if there is one. */
void journal_stop_syncing(journal *j);

/* Waits until all are there. */
bool journal_sync(journal *j, error *err);

/* In the order of the files. Nothing can be added afterwards. */
bool journal_put_rows(journal *j, FILE *out, error *err);

#endif
