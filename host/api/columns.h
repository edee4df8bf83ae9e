/* A step's table, gathered in memory as typed columns. */
#ifndef API_COLUMNS_H
#define API_COLUMNS_H

#include "graph/run.h"

typedef struct column_table {
    table_sink sink;
    const chain *chain;
    int step;
    int32_t sweep_index;
    int64_t variant_rows; /* since the sweep's value last changed */

    struct column *columns;
    const imgfilter_column **finished;
    int32_t column_count;
    int64_t row_count, capacity;
    arena memory;
} column_table;

/* The table must stay where it is. Free it even after a failure. */
bool column_table_open(column_table *t, const chain *c, int step, error *err);
void column_table_free(column_table *t);

/* Returns the sink for the rows of one value of the sweep. */
table_sink *column_table_begin(column_table *t, int32_t sweep_index);

/* Fills in the result's columns and rows, which last as long as the table. */
void column_table_finish(column_table *t, imgfilter_result *result);

#endif
