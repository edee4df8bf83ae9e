/* The log of which outputs batches have written for which inputs. It lets a batch replace its own
 * files, and no others. docs/batches.md describes the format.
 *
 * A worker appends an entry just before an output takes its name, so no kill can leave an output
 * that is not in the log. A power cut can, because entries do not wait for the disk. So the log
 * also holds a lease, which does wait, and which covers the modification times of the files
 * written in the next half minute. */
#ifndef BATCH_OUTPUT_LOG_H
#define BATCH_OUTPUT_LOG_H

#include "batch/plan.h"
#include "batch/state_folder.h"

#include <pthread.h>

/* Hashes of an input's real path, and of the way to it from the output folder. Either one
 * identifies it, so the output folder can be moved alone or together with the inputs. */
typedef struct input_key {
    uint64_t absolute, relative;
} input_key;

/* May be used by the threads of several workers at once, from output_log_start() on. */
typedef struct output_log {
    const batch_plan *plan;
    const state_folder *folder;
    path_text real_root; /* empty if the output folder does not exist yet */

    /* What the logs of all the shards held at the start, sorted by output up to `sorted_count`. */
    struct output_entry *entries;
    size_t count, sorted_count, capacity;
    struct lease *leases; /* that were in force when a machine stopped */

    const char *path; /* of this shard's log */
    int file;
    bool is_started;
    pthread_mutex_t lease_lock;
    int64_t lease_end;
    arena memory;
} output_log;

/* Reads the logs in the folder, and writes nothing. Close the log even after a failure. */
bool output_log_load(output_log *log, const batch_plan *plan, const state_folder *folder,
                     error *err);

/* Ends the lease too, so no worker may still be writing. */
void output_log_close(output_log *log);

input_key output_log_key(const output_log *log, const char *given);

typedef enum output_origin {
    OUTPUT_UNKNOWN,
    OUTPUT_OF_OTHER_INPUT,
    OUTPUT_CHANGED,   /* since a batch wrote it for this input */
    OUTPUT_SHORTENED, /* likewise, and it has lost bytes */
    OUTPUT_OWN,       /* as a batch wrote it for this input */
} output_origin;

/* Makes the entries that were adopted so far count in output_log_origin(). */
void output_log_sort(output_log *log);

/* Tells where the file at `output`, whose status is given, came from. */
output_origin output_log_origin(const output_log *log, input_key owner, const char *output,
                                const struct stat *status);

/* The next two are for before the start. Pruning leaves all entries for `output` out of the
 * rewritten log. Adopting puts one in, for a file that is known to be this input's output. */
void output_log_prune(output_log *log, const char *output);
bool output_log_adopt(output_log *log, input_key owner, const char *output,
                      const struct stat *status, error *err);

/* Rewrites this shard's log, and opens it for appending. The folder must be locked. */
bool output_log_start(output_log *log, error *err);

/* Enters a file that is about to take the name `output`. */
bool output_log_append(output_log *log, input_key owner, const char *output,
                       const struct stat *status, error *err);

#endif
