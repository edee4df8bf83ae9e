/* ImageJ's EllipseFitter: the ellipse with the area and second moments of a set of pixels. */
#ifndef PLUGINS_PARTICLES_ELLIPSE_H
#define PLUGINS_PARTICLES_ELLIPSE_H

#include "particles/walks.h"

typedef struct ellipse {
    double major, minor; /* whole axes, in pixels */
    double angle;        /* of the major axis, in degrees anticlockwise from the x axis */
} ellipse;

/* `bounds` is the selection's rectangle. ImageJ counts positions from its corner, and the rounding
 * that follows decides the angle of a symmetric shape. */
ellipse fit_ellipse(const shape_sums *shape, second_moments spread, imf_rect bounds);

ellipse ellipse_of_rectangle(imf_rect bounds);

#endif
