/* Builds a run's graph by walking along its chain. */
#ifndef GRAPH_PLAN_H
#define GRAPH_PLAN_H

#include "graph/node.h"

/* A computed mask that must be known before the rest can be planned, because a step's output
 * depends on the selection's bounds. */
typedef struct wanted_mask {
    node *node; /* NULL if none is wanted */
    int select_step;
} wanted_mask;

/* Adds the nodes to a run that has none, and calls each filter's setup(). It stops early if it
 * wants a mask: put that in the run's `selections`, clear the plan, and build again. */
bool plan_build(run *r, int32_t sweep_index, wanted_mask *wanted, error *err);

/* Frees the nodes, and keeps the run's selections. */
void plan_clear(run *r);

#endif
