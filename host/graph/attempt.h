/* Tries a call on one device, with what the host does around the filter: layout, conversion to
 * float, alpha, the selection and the display range. */
#ifndef GRAPH_ATTEMPT_H
#define GRAPH_ATTEMPT_H

#include "graph/call.h"

/* After a failure the call may be tried again, on the other device. */
bool attempt_call(call *c, queues *q, queue *on, error *err);

#endif
