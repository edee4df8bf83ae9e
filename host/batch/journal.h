/* This shard's file of resume records: one for each finished input, with its rows of the tables. */
#ifndef BATCH_JOURNAL_H
#define BATCH_JOURNAL_H

#include "batch/plan.h"
#include "batch/records.h"
#include "batch/state_folder.h"
#include "batch/write_back.h"

typedef struct journal {
    const batch_plan *plan;
    const state_folder *folder;
    uint64_t recipe;
    int64_t *offsets; /* of each input's record; 0 if it has none */

    const char *name;
    FILE *file;
    int64_t size, synced_size;
    record_reader reader;

    /* A child waits for the disk, so that nobody else has to. */
    pid_t syncer;
    int64_t syncing_size;
    double sync_started_ms;
    write_back write_back;
    arena memory;
} journal;

/* With --resume, takes over the records that still hold, from whichever batches left them in the
 * folder. If that is not locked, it only finds them. Close the journal even after a failure. */
bool journal_open(journal *j, const batch_plan *plan, const state_folder *folder, error *err);
void journal_close(journal *j);

static inline bool journal_has(const journal *j, size_t index)
{
    return j->offsets[index] != 0;
}

/* A failure leaves the journal as it was. */
bool journal_add(journal *j, size_t index, const record *r, error *err);

/* Reads an input's record back. It lasts until the next call; NULL is a failure. */
const record *journal_read(journal *j, size_t index, error *err);

/* Call this often. Once a second it starts a child that puts the outputs so far on the disk, and
 * then marks their records as synced. */
bool journal_sync_in_background(journal *j, error *err);

/* Ends the syncing child and the write-back child, if they are running. */
void journal_stop_syncing(journal *j);

/* Waits until all the outputs and records are on the disk. */
bool journal_sync(journal *j, error *err);

#endif
