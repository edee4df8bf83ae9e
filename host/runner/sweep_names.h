/* What the outputs of a sweep are called. */
#ifndef RUNNER_SWEEP_NAMES_H
#define RUNNER_SWEEP_NAMES_H

#include "runner/chain.h"

/* The output's name for a value of the sweep: {key} filled in, or else "-key2" put before the
 * extension. Without a sweep, `output` itself. NULL when memory runs out. */
const char *sweep_output_name(const char *output, const sweep *s, int32_t value, arena *memory);

/* Its two halves: whether a name holds {key}, and the name with "-key2" whatever it holds. */
bool sweep_has_placeholder(const char *name, const sweep *s);
const char *sweep_suffixed_name(const char *name, const sweep *s, int32_t value, arena *memory);

#endif
