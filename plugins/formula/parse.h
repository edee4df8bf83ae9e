/* From a formula's text to its tree. */
#ifndef PLUGINS_FORMULA_PARSE_H
#define PLUGINS_FORMULA_PARSE_H

#include "tree.h"

#include <imgfilter/plugin.h>

enum { MAX_FORMULA_BYTES = 4096, MAX_NESTING = 100 };

/* `given` has a bit for each image that the formula may name. The tree is in the job's memory. */
imf_status parse_formula(const imf_job *job, const char *text, uint32_t given, tree *formula);

#endif
