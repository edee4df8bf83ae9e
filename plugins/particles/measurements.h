/* Turns what was measured on an object into ImageJ's numbers, as its Analyzer does. */
#ifndef PLUGINS_PARTICLES_MEASUREMENTS_H
#define PLUGINS_PARTICLES_MEASUREMENTS_H

#include "portions.h"
#include "rows.h"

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

/* Sets the writer's `numbers` for every column that measures an object. */
void compute_row(row_writer *writer, const measured_object *object);

#endif
