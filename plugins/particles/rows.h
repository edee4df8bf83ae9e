/* Gathers the rows of a table of measurements, on several threads where there are many. */
#ifndef PLUGINS_PARTICLES_ROWS_H
#define PLUGINS_PARTICLES_ROWS_H

#include "columns.h"

enum { ROWS_IN_CHUNK = 32 };

/* Gathers rows for the job's table. */
typedef struct row_writer {
    const imf_job *job;
    const column_list *columns;
    const imf_image *image; /* the one that is measured */
    uint32_t stages;
    bool has_limit, centroid_counts_nan;
    column_set blanks; /* the cells of the next row that are left empty */

    double numbers[COLUMN_IDS];    /* of the next row */
    const char *texts[COLUMN_IDS]; /* by their place in the row; NULL for a number */
    imf_cell *cells_of_tasks;      /* once add_rows has used threads */
    int rows;
    imf_cell cells[ROWS_IN_CHUNK * COLUMN_IDS];
} row_writer;

void open_rows(row_writer *writer, const imf_job *job, const column_list *columns,
               const imf_image *image);

/* Gives a column of text, if the table has it, its text in the rows to come. */
void set_text(row_writer *writer, column_id id, const char *text);

/* Adds a row of the writer's `numbers`. A failure is reported by flush_rows. */
void add_row(row_writer *writer);
imf_status flush_rows(row_writer *writer);

/* Sets the writer's `numbers` for one candidate, or returns false if it has no row. It may be
 * called on several threads at once, each with a writer of its own. */
typedef bool row_fn(const void *context, int32_t index, row_writer *writer);

/* Adds the rows of the candidates from `first` to before `end`, in order. */
void add_rows(row_writer *writer, int32_t first, int32_t end, row_fn *compute, const void *context);

#endif
