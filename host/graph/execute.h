/* Computes a planned graph's outputs, which all advance together. */
#ifndef GRAPH_EXECUTE_H
#define GRAPH_EXECUTE_H

#include "graph/node.h"

bool execute_outputs(run *r, const run_output *outputs, int count, error *err);

/* Computes a node of one slice, in a plan that has no outputs. The caller releases the frame. */
bool execute_node(node *n, frame *out, error *err);

#endif
