/* Writes a chain's table as RFC 4180 CSV, to a stream that no other thread is using. */
#ifndef RUNNER_TABLE_H
#define RUNNER_TABLE_H

#include "runner/chain.h"

/* The chain must make a table. */
void table_put_header(FILE *out, const chain *c);

/* The rows of one file, for one value of the sweep. */
typedef struct table_writer {
    FILE *out;
    const chain *chain;
    const char *file;
    int32_t swept_value;
    int64_t rows_written;
} table_writer;

/* `slice_index` counts from 0. */
void table_put_row(table_writer *t, int32_t slice_index, const imf_cell *cells);

#endif
