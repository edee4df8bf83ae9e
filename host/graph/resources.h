/* Decides, for a planned graph, where it runs and how many slices it takes at once. */
#ifndef GRAPH_RESOURCES_H
#define GRAPH_RESOURCES_H

#include "graph/node.h"

/* Also gives each node its cache. If a GPU is worth it, that begins starting. */
bool resources_assign(run *r, bool is_whole_plan, error *err);

double resources_peak_bytes(const run *r);

#endif
