/* Runs a filter on one case at a time: a set of parameters and an image. */
#ifndef CHECK_CHECKER_H
#define CHECK_CHECKER_H

#include "check/compare.h"
#include "check/options.h"
#include "check/rungs.h"
#include "check/test_image.h"
#include "check/wrapper.h"
#include "graph/parse.h"

typedef enum outcome { RAN, REFUSED, TOO_COSTLY, UNTRIED, FAILED } outcome;

typedef struct checker {
    const check_options *options;
    verdict *verdict;
    rung rungs[MAX_RUNGS];
    int rung_count;

    /* What the runs so far have shown. */
    bool gpu_is_lost;
    bool reads_other_slices; /* so a single slice would leave much of it untried */
    int most_pixels;         /* that are worth trying; 0 is any number */
    const char **too_slow;   /* parameters not to wait for again */
    /* What the mock GPU has had: the last parameters, and a bit for each type and feature. */
    const char **mocked_params;
    uint32_t mocked_types, mocked_features;

    /* The caller sets these two before checker_open_case. */
    const char **params;
    test_image image;

    chain chain;
    image_source input;
    memory_image *pixels; /* of the input, drawn once a plan has taken it */
    wrapper wrapper;
    double slowest_ms; /* of its runs on the CPU, in processor time */
    error err;         /* without the names of the image and the filter */
} checker;

/* Describes the image and parses the parameters: RAN if it can run. Close it in any case. */
outcome checker_open_case(checker *c, arena *memory);
void checker_close_case(checker *c);

/* The two repeats, 0 and 1, differ in their poison, their threads, and how many slices the filter
 * gets at once; and in repeat 1 a scan begins twice. Findings, and what could not be tried, go in
 * the verdict. A run that outlasts the timeout ends the process with SIGALRM. */
outcome checker_run(checker *c, const rung *on, int repeat, run_result *out);

/* What an output sample holds after a repeat that never wrote it. */
uint32_t checker_poisoned_sample(const checker *c, imf_type type, int repeat);

void checker_leave_untried(checker *c, const char *why);

#endif
