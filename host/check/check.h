/* Tests filters for faults that looking at one result would not show. */
#ifndef CHECK_CHECK_H
#define CHECK_CHECK_H

#include "check/options.h"
#include "check/verdict.h"

/* Called with each verdict in turn. */
typedef void verdict_fn(void *context, const verdict *v);

/* The filters run in child processes, so the caller must have started neither threads nor CUDA.
 * A finding is no failure. */
bool check_filters(const filter *const *filters, int count, const check_options *options,
                   verdict_fn *report, void *context, error *err);

#endif
