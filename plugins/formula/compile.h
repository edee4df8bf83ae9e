/* From a formula's tree to the kernel's program. */
#ifndef PLUGINS_FORMULA_COMPILE_H
#define PLUGINS_FORMULA_COMPILE_H

#include "tree.h"

#include <imgfilter/plugin.h>

/* What a formula's names stand for in one plane. */
typedef struct bindings {
    double variables[VARIABLES];
    imf_buffer images[IMAGES];
    int zeros[IMAGES]; /* the sample that stands for 0 */
} bindings;

/* Programs of one formula, end to end. Whatever their variables, they are equally long. */
typedef struct formula_programs {
    instruction *instructions; /* in the job's memory */
    int length;                /* of them all */
    int slots;                 /* at most the binary logarithm of the number of terms */

    const tree *formula;
    term *terms;     /* with no variables, and no operations on numbers alone */
    int *term_slots; /* how many each term needs */
} formula_programs;

/* Makes room for `count` programs. */
imf_status open_programs(const imf_job *job, const tree *formula, int count, formula_programs *out);
void add_program(formula_programs *programs, const bindings *bound);

#endif
