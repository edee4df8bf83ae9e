/* The one row of `particles summarize=true`: totals, and the means of the particles' rows. */
#ifndef PLUGINS_PARTICLES_SUMMARY_H
#define PLUGINS_PARTICLES_SUMMARY_H

#include "rows.h"

/* Starts as zeros. */
typedef struct summary {
    double count;
    double sums[COLUMN_IDS], finite[COLUMN_IDS];
} summary;

column_list summary_columns(column_set extra);

/* Takes in the row that the writer has computed. */
void add_to_summary(summary *totals, const row_writer *writer);

/* Adds the summary's own row. `area` is that of the selection, calibrated. */
void add_summary_row(const summary *totals, double area, row_writer *writer);

#endif
