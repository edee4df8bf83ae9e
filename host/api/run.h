/* The inside of a run. */
#ifndef API_RUN_H
#define API_RUN_H

#include "api/array_source.h"
#include "api/chain.h"
#include "api/run_results.h"

/* An image that the caller has given. */
typedef struct given_image {
    struct given_image *next;
    const char *name; /* NULL for the input */
    const char *path; /* NULL for an array */
    array_source array;
    arena memory;
} given_image;

struct imgfilter_run {
    imgfilter_chain *chain;
    imgfilter_options options;
    atomic_bool is_cancelled;
    given_image *images;

    const file_run *files; /* where the outputs go, if they are not results */
    bool is_for_command;   /* `files` then has the options too */
    report *report;        /* the command's, or `own_report` */
    report own_report;
    char *report_text;
    run_results results;

    workspace *workspace;
    queues *queues; /* borrowed from it, until the GPU has done the work; otherwise NULL */
};

void run_drop_results(imgfilter_run *r);

#endif
