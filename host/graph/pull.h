/* Draws slices through the graph: a node computes what it lacks, and first asks the nodes that it
 * reads. Each slice goes to the node's outputs as soon as it is due. */
#ifndef GRAPH_PULL_H
#define GRAPH_PULL_H

#include "graph/range.h"

/* Gives a reference to each slice in `out`, which the caller releases even after a failure. With
 * `out` NULL they are only computed. This counts as none of the slices' declared reads. */
bool pull_slices(node *n, const int32_t *slices, int32_t count, frame *out, queues *q, error *err);

/* Computes a series of slices, a group at a time, and takes no reference to them. */
bool pull_series(node *n, imf_slices slices, queues *q, error *err);

/* Computes whatever is needed to tell a channel's range, by range_find or range_find_stored. */
bool pull_range(range_find_fn *find, node *n, int32_t channel, display_range *out, queues *q,
                error *err);

#endif
