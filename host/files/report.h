/* What happened to one input file: the source of --report and of -v. */
#ifndef FILES_REPORT_H
#define FILES_REPORT_H

#include "files/output_names.h"
#include "graph/run.h"

typedef struct report_result {
    struct report_result *next;
    int32_t slice;
    variant variant;
    const slice_notes *found;
} report_result;

typedef struct report_step {
    const char *device; /* NULL if it never ran */
    module_label module;
    report_result *results, *last_result;
} report_step;

typedef struct report_output {
    struct report_output *next;
    const char *path;
} report_output;

/* Start with `chain` and `input` set, and the rest zero. */
typedef struct report {
    const chain *chain;
    const char *input;
    bool skipped;
    error err; /* IMF_OK unless the file failed */
    report_output *outputs, *last_output;
    report_step *steps; /* NULL until one has run */
    double read_ms, filter_ms, write_ms;
    arena memory;
} report;

void report_free(report *r);

bool report_add_output(report *r, const char *path, error *err);

/* Takes in the devices and notes of a run that has been executed, and logs them for -v. */
bool report_add_run(report *r, const run *executed, variant v, error *err);

/* The array "steps". */
void report_put_steps(const report *r, json *j);

/* One line of JSON. */
void report_put(const report *r, FILE *out);

#endif
