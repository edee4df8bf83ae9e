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
measured_object object_in(const portion *part, int32_t i, const imf_image *scale);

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
    const char *roi_name;
    column_set blanks; /* the cells of the next row that are left empty */

    double numbers[COLUMN_IDS]; /* of the next row */
    int rows;
    imf_cell cells[ROWS_IN_CHUNK * COLUMN_IDS];
} row_writer;

void open_rows(row_writer *writer, const imf_job *job, const column_list *columns,
               const imf_image *image);

/* Sets the writer's `numbers` for every column that measures an object. */
void compute_row(row_writer *writer, const measured_object *object);

/* Adds a row of the writer's `numbers`. A failure is reported by flush_rows. */
void add_row(row_writer *writer);
imf_status flush_rows(row_writer *writer);

#endif
