/* Keeps workers running until every file is settled. When one dies, its files in flight become
 * suspects and are tried singly; a file fails only if it kills a fresh worker all by itself. */
#ifndef BATCH_SUPERVISOR_H
#define BATCH_SUPERVISOR_H

#include "batch/ledger.h"

/* Returns with no worker left: when all is settled, at the first failure with --fail-fast, or
 * when the descriptor `interrupt` becomes readable, which is IMF_ERR_CANCELLED. */
bool supervise(ledger *l, progress *shown, int interrupt, error *err);

#endif
