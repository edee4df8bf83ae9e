/* Calls a filter's setup(), and checks and completes the plan that it makes. */
#ifndef GRAPH_SETUP_H
#define GRAPH_SETUP_H

#include "graph/node.h"

/* The node arrives with its filter, edges and selection, and leaves with its plan and image. */
bool setup_node(node *n, const void *params, error *err);

#endif
