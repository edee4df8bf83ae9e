/* Refuses a plan whose outputs would replace each other, or anything that the batch reads. */
#ifndef BATCH_CONFLICTS_H
#define BATCH_CONFLICTS_H

#include "batch/plan.h"

/* Whole names would double a batch's memory, so files are compared by short keys. The upper half of
 * a key is a hash and the lower is the file's number; equal hashes are a reason to look closer. */
typedef struct key_set {
    uint64_t *keys;
    size_t count;
} key_set;

typedef struct conflicts {
    const batch_plan *plan;
    key_set read; /* the files that are read, by identity; made when it is first needed */
} conflicts;

/* Checks the names of all the shards' outputs, and the places of this shard's. Free `c` even after
 * a failure. */
bool conflicts_check(conflicts *c, const batch_plan *plan, error *err);
void conflicts_free(conflicts *c);

/* Checks the place of one more output. Any thread may call it for those of the later series, which
 * are not known until their input is open. */
bool conflicts_check_output(conflicts *c, const char *output, error *err);

#endif
