/* Finds calls of math functions whose last bits differ between devices, by reading the kernels'
 * source. Running them cannot show that on a machine with no GPU. */
#ifndef CHECK_INEXACT_CALLS_H
#define CHECK_INEXACT_CALLS_H

#include <stdbool.h>

typedef struct inexact_call {
    char function[32], file[256];
    int line;
    bool has_replacement; /* kernel.h has the function, with imf_ before its name */
} inexact_call;

/* Finds the first in the text of a source module. */
bool find_inexact_call(const char *source, inexact_call *found);

#endif
