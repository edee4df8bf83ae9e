/* The folder .imgfilter, where batches keep their resume records and their logs of outputs. Each
 * shard has files of its own there, and reads those of all the others. */
#ifndef BATCH_STATE_FOLDER_H
#define BATCH_STATE_FOLDER_H

#include "batch/options.h"

#define STATE_FOLDER_NAME ".imgfilter"

typedef struct state_folder {
    const char *path;      /* NULL if the batch writes only to streams */
    const char *prefix;    /* of this shard's files: "out/.imgfilter/3-of-8." */
    const char *lock_path; /* the same for all the shards */
    int lock;
    bool is_locked; /* a dry run never is, and writes nothing */
    arena memory;
} state_folder;

/* Finds the paths, and makes nothing. Close the folder even after a failure. */
bool state_folder_locate(state_folder *s, const batch_options *o, error *err);
void state_folder_close(state_folder *s);

/* Makes the folder, and waits until no other batch is running on a part of this shard. */
bool state_folder_lock(state_folder *s, const batch_options *o, error *err);

/* Calls `visit` with the path of each file whose name ends in `suffix`, until it returns false. */
typedef bool state_file_fn(void *context, const char *path, error *err);
bool state_folder_each(const state_folder *s, const char *suffix, state_file_fn *visit,
                       void *context, error *err);

/* Records errno as the reason why one of the folder's files cannot be written; returns false. */
bool state_file_fail(const char *path, error *err);

#endif
