/* The plan chooses a device from the filters' estimates, before any GPU has been seen. Under
 * `auto`, these move a node when the run shows that choice to be wrong. */
#ifndef GRAPH_MIGRATION_H
#define GRAPH_MIGRATION_H

#include "graph/call.h"

/* Whether the node's calls are being timed on the CPU, because its filter gave no estimate. They
 * must then be made one at a time. */
bool migration_is_timing(const node *n);

/* Attempts a timed call. If that shows a GPU to be worth it, the call is left undone, the node
 * moves there, and the result is true all the same. */
bool migration_attempt_timed(call *c, queues *q, error *err);

/* Moves a node to the CPU if it is meant for a GPU that would be slower. It waits for the GPU to
 * start. */
void migration_leave_slow_gpu(node *n, queues *q);

#endif
