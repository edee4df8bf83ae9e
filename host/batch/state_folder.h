/* The folder .imgfilter, where a batch keeps its resume records and unfinished files. Batches that
 * share it each have a prefix of their own, and remove nothing of another's. */
#ifndef BATCH_STATE_FOLDER_H
#define BATCH_STATE_FOLDER_H

#include "batch/batch.h"

typedef struct state_folder {
    const char *path;   /* NULL if the batch writes only to streams */
    const char *prefix; /* "out/.imgfilter/3-of-8.", once claimed */
    FILE *lock;
    arena memory;
} state_folder;

/* Finds the path, and makes nothing. Close the folder even after a failure. */
bool state_folder_locate(state_folder *s, const batch_options *o, error *err);

/* Makes the folder, takes a prefix that no running batch has, and removes what earlier runs of
 * this shard left unfinished. */
bool state_folder_claim(state_folder *s, const batch_options *o, error *err);

/* Whether a file of this name would be on the folder's file system. */
bool state_folder_shares_disk(const state_folder *s, const char *path);

/* Removes the unfinished files of one of this batch's processes. */
void state_folder_clear(const state_folder *s, pid_t writer);

void state_folder_close(state_folder *s);

#endif
