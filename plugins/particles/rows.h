/* Turns what was measured on an object into ImageJ's numbers, and adds them to the table. */
#ifndef PLUGINS_PARTICLES_ROWS_H
#define PLUGINS_PARTICLES_ROWS_H

#include "columns.h"
#include "portions.h"

typedef struct feret_measures {
    double greatest, least, angle;
    double x, y; /* where the greatest diameter begins */
} feret_measures;

feret_measures feret_of_hull(const hull_measures *hull, double pixel_width, double pixel_height);

/* A limit to a threshold leaves out some of an object's pixels, but does not change its outline. */
typedef struct measured_object {
    /* Of the pixels within the limit. */
    const shape_sums *shape;
    const object_details *details;
    value_summary values;

    /* Of the whole object. */
    imf_rect bounds;
    double pixels, perimeter, hull_area;
    feret_measures feret;
    bool is_rectangle; /* ImageJ has a formula for its ellipse */
} measured_object;

/* Describes object `i` of a portion by its own pixels, all but `values`. */
void describe_object(measured_object *object, const portion *part, int32_t i,
                     const imf_image *scale);

/* Follows ImageJ in taking a label that is a filled rectangle, unless tiny, as a rectangular
 * selection. */
void recognize_rectangle(measured_object *object, const imf_image *scale);

/* Returns the needs of a table of selections or labels. Unlike a particle's, their centroid leaves
 * NaN pixels out, unless an ellipse is fitted. */
uint32_t needs_of_selections(column_set wanted, const imf_image *image);

enum { ROWS_IN_CHUNK = 32 };

/* Gathers rows for the job's table. */
typedef struct row_writer {
    const imf_job *job;
    const column_list *columns;
    const imf_image *image; /* the one that is measured */
    uint32_t needs;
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

/* Sets the writer's `numbers` for every column that measures an object. */
void compute_row(row_writer *writer, const measured_object *object);

/* Adds a row of the writer's `numbers`. A failure is reported by flush_rows. */
void add_row(row_writer *writer);
imf_status flush_rows(row_writer *writer);

/* Sets the writer's `numbers` for one candidate, or returns false if it has no row. It may be
 * called on several threads at once, each with a writer of its own. */
typedef bool row_fn(const void *context, int32_t index, row_writer *writer);

/* Adds the rows of the candidates from `first` to before `end`, in order. */
void add_rows(row_writer *writer, int32_t first, int32_t end, row_fn *compute, const void *context);

#endif
