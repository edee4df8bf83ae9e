/* From a formula's tree to the kernel's program. */
#ifndef PLUGINS_FORMULA_COMPILE_H
#define PLUGINS_FORMULA_COMPILE_H

#include "tree.h"

#include <imgfilter/plugin.h>

/* What a formula's names stand for in one launch. */
typedef struct bindings {
    double variables[VARIABLES];
    imf_buffer images[IMAGES];
    int zeros[IMAGES]; /* the sample that stands for 0 */
} bindings;

typedef struct formula_program {
    instruction *instructions; /* in the job's memory */
    int length;
    int slots; /* at most the binary logarithm of the number of terms */
} formula_program;

imf_status compile_formula(const imf_job *job, const tree *formula, const bindings *bound,
                           formula_program *compiled);

#endif
