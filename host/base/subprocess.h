/* Runs another program and waits for it. No shell is involved. */
#ifndef BASE_SUBPROCESS_H
#define BASE_SUBPROCESS_H

#include "base/arena.h"

typedef struct subprocess_result {
    bool succeeded;
    char *output; /* standard output and error together, in English */
} subprocess_result;

/* `words` ends with NULL, and its first is looked for on the PATH. The program gets no input.
 * Fails, with IMF_ERR_FILTER, only if it could not be run. SIGCHLD must not be ignored. */
bool subprocess_run(const char *const *words, arena *memory, subprocess_result *result, error *err);

#endif
