/* One run of a filter, with one set of parameters, on one image and one rung. */
#ifndef CHECK_TRIAL_H
#define CHECK_TRIAL_H

#include "check/check.h"
#include "check/compare.h"
#include "check/rungs.h"
#include "check/specimen.h"
#include "check/watch.h"
#include "graph/parse.h"

typedef enum ending { RAN, REFUSED, TOO_COSTLY, UNTRIED, FAILED } ending;

typedef struct trial {
    const check_options *options;
    verdict *verdict;
    rung rungs[MAX_RUNGS];
    int rung_count;

    /* What the runs so far have shown. */
    bool gpu_is_lost;
    int most_pixels;       /* that are worth trying; 0 is any number */
    const char **too_slow; /* parameters not to wait for again */
    /* What has had a dry run: the last parameters, and a bit for each type and each trait. */
    const char **dry_params;
    uint32_t dry_types, dry_traits;

    /* The caller sets these two before trial_open. */
    const char **params;
    specimen specimen;

    chain chain;
    memory_image *input;
    watch watch;
    double slowest_ms; /* of its runs on the CPU, in processor time */
    error err;         /* without the names of the image and the filter */
} trial;

/* Draws the image and parses the parameters: RAN if it can run. Close it in any case. */
ending trial_open(trial *t, arena *memory);
void trial_close(trial *t);

/* The two repeats, 0 and 1, differ in their poison and their threads. Findings and gaps go in the
 * verdict. A run that outlasts the timeout ends the process with SIGALRM. */
ending trial_run(trial *t, const rung *on, int repeat, result *out);

/* What an output sample holds after a repeat that never wrote it. */
uint32_t trial_poisoned_sample(const trial *t, imf_type type, int repeat);

void trial_leave_untried(trial *t, const char *why);

#endif
