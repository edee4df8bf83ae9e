/* Joins a chain's branches: finds the step behind each @NAME, and the table behind each save. */
#ifndef GRAPH_BRANCHES_H
#define GRAPH_BRANCHES_H

#include "graph/chain.h"
#include "plugin/registry.h"

bool branches_link(chain *c, registry *r, error *err);

#endif
