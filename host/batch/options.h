/* What a batch is asked to do. */
#ifndef BATCH_OPTIONS_H
#define BATCH_OPTIONS_H

#include "batch/search.h"
#include "files/file_run.h"

#include <signal.h>

enum { BATCH_MAX_WORKERS = 64 };

typedef struct batch_options {
    imgfilter_context *library;
    const imgfilter_chain *parsed;
    const chain *chain;    /* the steps of `parsed`; its files are inputs */
    const char *list_file; /* names more of them; or NULL */
    bool nul_separated, recursive;
    name_patterns include;
    int shard_index, shard_count; /* the count is 0 for all the inputs, in the order given */

    const char *output_folder, *table, *report; /* or NULL; one of the first two is given */
    write_options write;
    run_options image;
    bool resume, overwrite, fail_fast, dry_run;
    double timeout_seconds; /* 0 is none */

    device_options devices;
    bool every_gpu; /* rather than the one that `devices` names */
    int workers;    /* 0 is one for each GPU */

    /* These are held back until the workers have ended, and then delivered. */
    sigset_t interrupts;
    /* Asks that a crash be described in `buffer`, and not on standard error. */
    void (*divert_crash_message)(char *buffer, size_t size);
} batch_options;

#endif
