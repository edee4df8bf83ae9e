/* Runs a node's calls: on the GPU or failing that on the CPU, and side by side where it may. */
#ifndef GRAPH_DISPATCH_H
#define GRAPH_DISPATCH_H

#include "graph/call.h"

/* The calls are all of one node. An error names the input and the step. */
bool dispatch_runs(call *calls, int32_t count, queues *q, error *err);

/* One call of scan(). If the node has to move to the CPU, the call is left undone with no error,
 * and the scans must begin again. */
bool dispatch_scan(call *c, queues *q, error *err);

#endif
