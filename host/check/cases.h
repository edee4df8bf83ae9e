/* Which parameters and images a filter is checked with. */
#ifndef CHECK_CASES_H
#define CHECK_CASES_H

#include "check/test_image.h"
#include "check/verdict.h"

typedef struct check_case {
    struct check_case *next;
    const char **params;       /* key=value words, ending with NULL */
    const char **fewer_params; /* to try if those are refused; or NULL */
    test_image image;
} check_case;

/* The cases of a verdict's filter, the most typical first; NULL when memory runs out. Parameters
 * that no value can be made up for go in the verdict as untried. */
check_case *cases_for(verdict *v, arena *memory);

#endif
