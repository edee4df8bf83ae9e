/* One input file through a chain, for every value of its sweep, to its output files. */
#ifndef RUNNER_FILE_RUN_H
#define RUNNER_FILE_RUN_H

#include "codec/codec.h"
#include "runner/report.h"
#include "runner/workpiece.h"

typedef struct file_run {
    const char *output;  /* the image's path; NULL for the table alone */
    write_options write; /* FORMAT_NONE is the input's own */
    FILE *table;         /* where the rows go, or NULL; the caller writes the header */
    workpiece_options image;

    /* These may be NULL. The first takes the place of `output`: it gives the path for the n-th
     * value of the sweep, which must outlast the run. The second is called at most once, when the
     * chain is set up and none of the input's pixels has been read. */
    const char *(*name_output)(void *context, int n, error *err);
    void (*before_pixels)(void *context, const imf_image *in, const imf_image *out);
    void *context;
} file_run;

/* Filters r->input with r->chain, and records all that happened, failure included, in `r`. */
bool file_run_execute(const file_run *run, lane *l, report *r);

#endif
