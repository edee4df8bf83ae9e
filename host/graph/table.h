/* Passes a node's rows to its sinks in the order of the slices, however those are computed. */
#ifndef GRAPH_TABLE_H
#define GRAPH_TABLE_H

#include "graph/node.h"

/* The rows of a slice that came before its turn. */
typedef struct held_rows {
    imf_cell *cells;
    int64_t count, capacity; /* in rows */
    arena texts;
} held_rows;

typedef struct table {
    const imf_image *shape;
    int32_t column_count;
    table_sink **sinks;
    int sink_count;
    int32_t next_slice; /* whose rows are due */
    held_rows *held;    /* for each slice */
} table;

/* Adds a sink, which may be NULL, to the node's table, and first makes the table if need be. */
bool table_add_sink(node *n, table_sink *sink, int most_sinks, error *err);

/* Writes rows of the slice whose turn it is. */
bool table_write(table *t, const imf_cell *cells, int64_t rows, error *err);

/* Keeps rows of a later slice until its turn. Threads may do so at once for different slices. */
bool table_hold(table *t, int32_t index, const imf_cell *cells, int64_t rows, error *err);
void table_drop_held(table *t, int32_t index);

/* Moves on past the slices that have been computed, writing the rows that they held. */
bool table_advance(node *n, error *err);

void table_close(table *t); /* takes NULL */

#endif
