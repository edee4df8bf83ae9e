#ifndef BATCH_CONFLICTS_H
#define BATCH_CONFLICTS_H

#include "batch/plan.h"

/* Refuses a plan that would lose something: two outputs of one name, in whichever shards, or an
 * output of this shard in the place of anything that the batch reads. */
bool conflicts_check(const batch_plan *plan, error *err);

#endif
