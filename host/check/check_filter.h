/* Runs each of a filter's cases twice on every rung, in this process, and compares the results. */
#ifndef CHECK_CHECK_FILTER_H
#define CHECK_CHECK_FILTER_H

#include "check/options.h"
#include "check/rungs.h"

/* Fills in the verdict, and fails only if memory runs out. A run that outlasts the timeout ends
 * the process with SIGALRM. */
bool check_filter(rung_devices *r, const check_options *options, verdict *v, error *err);

#endif
