/* What outputs are called when one input gives several: for a sweep, or for each series. */
#ifndef FILES_OUTPUT_NAMES_H
#define FILES_OUTPUT_NAMES_H

#include "graph/sweep.h"

/* One of the times that an input goes through its chain. */
typedef struct variant {
    int32_t sweep_index;
    int32_t series; /* from 1 if each is taken in turn; otherwise 0 */
} variant;

/* Whether a name holds {series}, or the swept parameter's name in braces. */
bool name_has_variant_field(const char *name, const sweep *s, bool each_series);

/* These give NULL when memory runs out. */

/* Fills in those fields. */
const char *name_fill_variant(const char *name, const sweep *s, variant v, arena *memory);

/* Puts "-series2" and "-k3" before a path's extension, each unless `pattern` has its field. */
const char *name_add_variant(const char *path, const char *pattern, const sweep *s, variant v,
                             arena *memory);

#endif
