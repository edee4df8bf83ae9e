/* Slices of one node that are computed together, with the slices that they read. */
#ifndef GRAPH_GROUP_H
#define GRAPH_GROUP_H

#include "graph/call.h"

enum { NO_SLICE = -1 };

/* What a group reads of one edge before its calls: a slice for each of its own, or a volume's. */
typedef struct group_reads {
    int32_t *slices; /* of the edge's node; NO_SLICE where the filter fetches by itself, or not */
    frame *frames;   /* for the caller to fill in */
} group_reads;

typedef struct group {
    node *node;
    int32_t scan;          /* which one, or NO_SCAN */
    const int32_t *slices; /* ascending, or so within each channel */
    int32_t count;
    bool is_by_channel;
    int32_t split;      /* how many of them in a row come of one slice of the input */
    group_reads *reads; /* for each edge */
    int32_t read_count; /* the length of each */
    call *calls;
    int32_t call_count;
    slice_findings *findings; /* the calls', for each slice */
    arena memory;
} group;

/* Lists what the slices read. They ascend. For a scan they are the input's; for volumes, all of one
 * part. Close the group even after a failure. */
bool group_open(group *g, node *n, int32_t scan, const int32_t *slices, int32_t count, error *err);

/* Once the frames are filled in, and the input's range has been found if the filter reads it. */
bool group_make_calls(group *g, const upstream *up, error *err);

/* After its runs: puts the slices in the node's cache, and counts what they have read. */
bool group_finish(group *g, error *err);

void group_close(group *g);

#endif
