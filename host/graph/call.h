/* One call of a filter's run() or scan(): what it is given, and what it leaves. */
#ifndef GRAPH_CALL_H
#define GRAPH_CALL_H

#include "graph/node.h"
#include "graph/reads.h"

/* The slices of one edge that were computed before the call. */
typedef struct call_input {
    frame *frames;
    int32_t count;      /* may be 0; several become the planes of one buffer */
    int32_t first;      /* as the filter numbers it */
    int32_t reads_done; /* of the declared slices that it fetches one by one */
} call_input;

/* What a filter said of one slice. */
typedef struct slice_findings {
    slice_notes *notes; /* from malloc, or NULL */
    display_range range;
} slice_findings;

enum { NO_SCAN = -1 }; /* a call of run() */

typedef struct call call;

/* Computes a slice that is not among a call's inputs. A NULL edge is the chain's input. */
typedef bool fetch_fn(call *c, const edge *e, int32_t index, queues *q, frame *out, error *err);

/* What a call may ask of the nodes that it reads. */
typedef struct upstream {
    fetch_fn *fetch;
    /* Computes what imf_fetch_needed may give. The caller releases and frees the frames. */
    bool (*fetch_needed)(call *c, int32_t from, queues *q, call_input *out, error *err);
    /* Finds the opening range of a channel, and leaves it among the node's ranges. */
    bool (*opening_range)(const call *c, node *of, int32_t channel, queues *q, error *err);
} upstream;

struct call {
    node *node;
    int32_t scan;          /* which one, or NO_SCAN */
    int32_t slice, count;  /* the first that it makes, and how many */
    const int32_t *slices; /* all of them */
    volume_part part;
    call_input *inputs; /* for each edge */
    call_input *src;    /* the one that the filter is given; NULL for a whole_stack filter */
    display_range range;
    bool is_first;     /* these slices have not been computed before */
    bool streams_rows; /* their rows are due, and need not be held */
    const upstream *upstream;

    bool is_done;
    bool upstream_failed; /* the error is another node's, or a file's, and complete */
    frame out;            /* empty if the node passes frames on */
    display_range extremes;
    slice_findings *findings; /* for each slice */
    int64_t rows_streamed;
};

#endif
