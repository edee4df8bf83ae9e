/* Finds the first difference between two results of one case. */
#ifndef CHECK_COMPARE_H
#define CHECK_COMPARE_H

#include "check/verdict.h"
#include "image/memory_image.h"

typedef struct run_result {
    memory_image *image;
    char *table; /* CSV with its header, or NULL */
} run_result;

void run_result_free(run_result *r); /* leaves it empty */

typedef struct difference {
    char text[256]; /* "a sample is 12, then 13" */
    bool has_pixel;
    position pixel; /* planes are counted on through the slices */
    uint32_t stored[2];
} difference;

/* With a tolerance of 0, samples must agree in every bit. */
bool results_differ(const run_result *a, const run_result *b, double tolerance, difference *out);

#endif
