/* Writes a node's slices to a sink in order, one group while the next is computed. */
#ifndef GRAPH_OUTPUT_H
#define GRAPH_OUTPUT_H

#include "graph/node.h"

typedef struct output {
    struct output *next; /* of the same node */
    node *node;
    image_sink *sink;      /* or NULL */
    frame_sink *frames;    /* or NULL */
    bool is_only;          /* nothing else is written, so the last group needs no thread */
    bool is_ready;         /* `ranges` are settled, and writing may begin */
    display_range *ranges; /* to be stored, for each channel */
    int32_t next_slice;

    frame *staged, *writing; /* room for a group each */
    int32_t writing_count;
    background writer;
    error write_error;
} output;

/* Gives the node an output, which lasts as long as the plan. */
output *output_add(node *n, image_sink *sink, error *err);

/* Writes the slices that are due, for as long as the node's cache has them. */
bool output_advance(output *o, queues *q, error *err);

/* Waits for what is being written. It must be called before the plan ends, even after a failure. */
bool output_wait(output *o, error *err);

#endif
