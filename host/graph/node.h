/* The inside of a run, for the files that plan and execute it.
 *
 * A run is a graph of nodes: one for each file that is read, and one for each filter. A node is
 * asked for slices, and asks in turn the nodes that it reads. Nodes read only earlier nodes. */
#ifndef GRAPH_NODE_H
#define GRAPH_NODE_H

#include "graph/cache.h"
#include "graph/chain.h"
#include "graph/outcome.h"
#include "graph/reader.h"
#include "graph/run_options.h"

typedef struct node node;
typedef struct run run;

/* Which slices of an image a node reads, to make one of its own. */
typedef enum read_pattern {
    READS_MATCHING, /* the one at the same place; for volumes, those of the part */
    READS_DECLARED, /* those that the filter's needs() names */
    READS_UNKNOWN,
} read_pattern;

/* An image that a node reads. */
typedef struct edge {
    node *from;
    const imf_image *shape; /* as the filter sees it, and names it to imf_fetch */
    bool matches_input;     /* it has a slice for each of the input's, or one for all */
    bool is_broadcast;      /* `shape` has the input's dimensions, and `from` lacks some */
    bool is_labels;
    read_pattern pattern;
} edge;

/* What is known of one slice of a node. */
enum {
    SLICE_NEEDED = 1 << 0,   /* by an output, so its reads have been counted */
    SLICE_COMPUTED = 1 << 1, /* at least once */
    SLICE_MEASURED = 1 << 2, /* its extremes are among its channel's */
    SLICE_LISTED = 1 << 3,   /* in the list that is being drawn up */
};

/* The display range of one channel of a node. */
typedef struct channel_range {
    display_range set;      /* by the file, or by the filter */
    display_range extremes; /* of the slices measured so far */
    int32_t measured;
    display_range found;   /* the one that holds, once a reader has asked */
    display_range opening; /* once imf_opening_range has asked */
} channel_range;

struct node {
    run *run;
    node *earlier;
    image_info info;
    reader *reader; /* NULL for a filter. A node that reads a file has no filter, plan or edges */

    int step;
    const filter *filter;
    job setup; /* holds the memory that setup() asked for */
    imf_plan plan;
    edge *edges; /* the input comes first */
    int edge_count;
    const selection *selection; /* a fixed one; or NULL */
    edge *selection_edge;       /* a mask that the chain computes; or NULL */
    bool inverts_selection;
    const char *unfit_for_volumes; /* from this filter's plan, or an earlier one's */
    int32_t group_size;            /* the run's, or fewer for a node that takes more room */
    int32_t part_depth;            /* for volumes: the output slices of one call */
    view lasting[IMF_LASTING_SLOTS];
    bool is_scanned;
    bool wants_gpu;
    /* These are for graph/migration.h. */
    bool lacks_estimate, has_weighed_gpu;
    int32_t timed_slices;
    double timed_ns;
    step_outcome outcome;

    bool image_wanted, range_wanted; /* by an output or a later node */
    uint8_t *states;                 /* SLICE_ bits for each slice */
    channel_range *ranges;
    int32_t probed_channel; /* from 1: the first whose stored range was asked for; or 0 */
    cache cache;
    struct output *outputs;
    struct table *table; /* NULL unless its table is an output */
};

/* A file that a run reads, or an image of the caller's. It lasts from one plan to the next. */
typedef struct run_source {
    struct run_source *next;
    const char *path;
    bool is_labels, is_bound, is_owned;
    reader reader;
    node *node; /* in the present plan, or NULL */
} run_source;

struct run {
    const chain *chain;
    run_options options;
    queues *queues;
    run_source input; /* the first of a list */
    selection roi;
    double write_ms;
    arena memory;

    /* The rest belongs to the present plan. */
    arena plan_memory;
    node *last_node;
    node **step_nodes;     /* the node whose image leaves each step */
    selection *selections; /* of each select step; without a width until it is opened */
    int32_t group_size;    /* the most slices that a node computes together */
    bool codes_on_gpu;     /* files are decoded and encoded there, if their codecs gain by it */
    bool wants_gpu, is_all_on_gpu, stores_ranges;
    bool is_sized_for_gpu; /* its groups and parts are as large as suits one */
    int64_t slices_done, slices_planned;

    /* While a node's calls run on several threads, they take this before they touch the graph. */
    bool is_threaded;
    pthread_mutex_t lock;
};

static inline int32_t node_slices(const node *n)
{
    return imf_slice_count(&n->info.shape);
}

static inline const imf_image *node_input(const node *n)
{
    return n->edges[0].shape;
}

static inline bool node_rearranges(const node *n)
{
    return (n->plan.flags & IMF_PLAN_REARRANGES) != 0;
}

static inline bool node_joins_slices(const node *n)
{
    return (n->plan.flags & IMF_PLAN_JOINS_SLICES) != 0;
}

/* How many slices it makes at once of each of its input's. */
static inline int32_t node_split(const node *n)
{
    return n->plan.flags & IMF_PLAN_SPLITS ? n->info.shape.channels / node_input(n)->channels : 1;
}

/* Whether its slices are ones that it reads, with no pixels of its own. */
static inline bool node_passes_frames(const node *n)
{
    return node_rearranges(n) || n->plan.output == IMF_OUTPUT_UNCHANGED;
}

static inline bool node_runs_code(const node *n)
{
    return n->filter && n->filter->abi.run && !node_rearranges(n);
}

static inline bool node_has_selection(const node *n)
{
    return n->selection || n->selection_edge;
}

static inline bool node_needs_gpu(const node *n)
{
    return n->plan.needs_gpu || !program_runs_on_cpu(&n->filter->plugin->program);
}

static inline const char *run_input_name(const run *r)
{
    return r->input.reader.source->name;
}

/* Puts the input's name and the step's before an error. Returns false. */
static inline bool run_fail_at(const run *r, int step, error *err)
{
    chain_fail_at(r->chain, step, err);
    return fail_within(err, "%s", run_input_name(r));
}

#endif
