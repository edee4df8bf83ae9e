/* What has become of each file, and the table and report that are made from that. */
#ifndef BATCH_LEDGER_H
#define BATCH_LEDGER_H

#include "batch/journal.h"
#include "batch/progress.h"

/* A file's result. The texts need not end in a zero. */
typedef struct outcome {
    size_t index;
    uint64_t stamp;
    blob failure; /* empty if the file is done */
    blob rows;
    blob report; /* its line; may be empty for a failure */
} outcome;

typedef struct ledger {
    const batch_plan *plan;
    state_folder folder;
    journal journal;
    tally tally;
    bool *failed;

    /* Lines of the report wait here, as they came. */
    FILE *report_lines;
    int64_t *report_offsets; /* plus 1; 0 for a file that has no line */
    arena memory;
} ledger;

/* Finds what an earlier run finished; and, unless this is a dry run, makes the output folder and
 * sees that the table and report can be written. Close the ledger even after a failure. */
bool ledger_open(ledger *l, const batch_plan *plan, error *err);
void ledger_close(ledger *l);

static inline bool ledger_is_settled(const ledger *l, size_t index)
{
    return l->failed[index] || journal_has(&l->journal, index);
}

/* Failures are logged. A file that is settled stays as it is. */
void ledger_settle(ledger *l, const outcome *result);
void ledger_fail(ledger *l, size_t index, const char *message);

/* Waits for the disk, and writes the report and, if no file was left untried, the table. */
bool ledger_finish(ledger *l, error *err);

#endif
