/* Units of length and time, under the many names that programs give them. */
#ifndef CODEC_TIFF_UNITS_H
#define CODEC_TIFF_UNITS_H

#include <stdbool.h>

/* The unit of an image that has a pixel size or an origin, but no physical unit. */
#define UNIT_PIXEL  "pixel"
#define UNIT_MICRON "\u00b5m"
#define UNIT_SECOND "s"

typedef struct quantity {
    double size; /* known only if it is finite and above 0 */
    const char *unit;
} quantity;

bool quantity_is_known(quantity q);

/* The same quantity in another unit; unchanged if either unit is unknown or they do not compare. */
quantity quantity_in(quantity q, const char *unit);

/* Our name for a unit, which is static; NULL if we do not know it. */
const char *unit_usual_name(const char *unit);

/* OME's name for a unit of length or of time, as XML in ASCII; NULL if there is none. */
const char *unit_ome_length(const char *unit);
const char *unit_ome_time(const char *unit);

#endif
