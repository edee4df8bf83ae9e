/* The measurements that ImageJ takes from an ROI's outline, and not from its pixels. Each of its
 * Roi classes has a perimeter of its own. */
#ifndef PLUGINS_PARTICLES_ROI_OUTLINE_H
#define PLUGINS_PARTICLES_ROI_OUTLINE_H

#include "measurements.h"

/* Sets the object's perimeter, hull area and Feret diameters, for pixels u wide and v high. */
void measure_rectangle(imf_rect bounds, double u, double v, measured_object *object);

/* Does what measure_rectangle does, for any ROI. `room` has as many vertices as room_for_roi asks.
 */
void measure_roi_outline(const imf_roi *roi, double u, double v, vertex *room,
                         measured_object *object);
int64_t room_for_roi(const imf_roi *roi);

#endif
