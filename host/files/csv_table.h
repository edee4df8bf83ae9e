/* Writes a step's table as RFC 4180 CSV, to a stream that no other thread is using. */
#ifndef FILES_CSV_TABLE_H
#define FILES_CSV_TABLE_H

#include "files/output_names.h"
#include "graph/run.h"

/* What is the same for every row of a table. */
typedef struct csv_layout {
    const chain *chain;
    int step;          /* which makes the table */
    bool has_series;   /* a column for which of a file's images a row is about */
    bool for_terminal; /* control characters are shown as escapes */
} csv_layout;

void csv_put_header(FILE *out, const csv_layout *layout);

/* The rows of one file, for one variant. */
typedef struct csv_rows {
    table_sink sink;
    FILE *out;
    csv_layout layout;
    const char *file;
    variant variant;
    int64_t count;
    bool *lacks_header; /* may be NULL; if true, the header is written before the next rows */
} csv_rows;

csv_rows csv_rows_begin(FILE *out, const csv_layout *layout, const char *file, variant v);

#endif
