/* Display ranges. Each channel of a node has one: that which the file stores or a filter set, or
 * else the extremes of all the channel's slices where the range was last reset. */
#ifndef GRAPH_RANGE_H
#define GRAPH_RANGE_H

#include "graph/node.h"

/* What must be computed before a range can be told. */
typedef struct range_need {
    node *node;
    int32_t channel;
    bool all_slices; /* each of them measured; otherwise the channel's first, computed */
} range_need;

/* False if `need` must be met first. */
typedef bool range_find_fn(node *n, int32_t channel, display_range *out, range_need *need);

/* The range that a filter reads. */
range_find_fn range_find;

/* The range that a file stores, which is unknown unless an earlier file or a filter gave it. */
range_find_fn range_find_stored;

/* The range that the node itself gave a channel, if any. A filter does so in the first slice. */
range_find_fn range_find_own;

/* Whether a node takes over no range from those that it reads. */
static inline bool range_starts_at(const node *n)
{
    return n->reader || (n->plan.range & IMF_RANGE_RESET);
}

/* Returns the node whose range a slice of a filter takes over, and makes `index` its slice. */
node *range_origin(const node *n, int32_t *index);

/* Whether a node's slices are measured as they are made, which saves making them again. */
static inline bool range_is_measured_early(const node *n)
{
    return n->range_wanted && (n->plan.range & IMF_RANGE_RESET) && n->info.shape.type != IMF_U8 &&
           node_split(n) == 1;
}

/* Takes a slice's extremes into its channel's. */
void range_add_extremes(node *n, int32_t index, display_range extremes);

enum { RANGES_AT_ONCE = 8 };

/* Finds the extremes of each of `count` views, which is RANGES_AT_ONCE at most. */
bool range_measure(const node *n, const spaced_view *planes, int count, queues *q,
                   display_range *out, error *err);

#endif
