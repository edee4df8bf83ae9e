/* Reads and changes an image's spatial calibration: its units, pixel size and origin. */
#ifndef PLUGINS_COMMON_CALIBRATION_H
#define PLUGINS_COMMON_CALIBRATION_H

#include <imgfilter/plugin.h>

#include <string.h>

/* Returns the unit of an image's lengths, as a table names it. */
static inline const char *unit_name(const imf_image *image)
{
    return image->unit ? image->unit : "pixel";
}

/* Files and people spell the micrometre in several ways, and Unicode has two of its letter. */
static inline bool is_micrometre(const char *unit)
{
    static const char *const names[] = {"um",          "\u00b5m",    "\u03bcm",
                                        "micron",      "microns",    "micrometer",
                                        "micrometers", "micrometre", "micrometres"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(unit, names[i]) == 0)
            return true;
    return false;
}

static inline bool is_same_unit(const char *a, const char *b)
{
    return strcmp(a, b) == 0 || (is_micrometre(a) && is_micrometre(b));
}

/* ImageJ takes an origin of (0, 0) for none, and never moves it. */
static inline bool has_origin(const imf_image *image)
{
    return image->origin_x != 0 || image->origin_y != 0;
}

static inline void move_origin(imf_image *image, double x, double y)
{
    if (has_origin(image)) {
        image->origin_x += x;
        image->origin_y += y;
    }
}

/* Makes each pixel stand for `x` by `y` of the old ones. Lengths, positions and the printed size
 * all stay what they were. */
static inline void scale_pixel_size(imf_image *image, double x, double y)
{
    if (image->unit) {
        image->pixel_width *= x;
        image->pixel_height *= y;
    }
    image->origin_x /= x;
    image->origin_y /= y;
    image->x_dpi /= x;
    image->y_dpi /= y;
}

/* Makes an image's lengths pixels. */
static inline void remove_scale(imf_image *image)
{
    image->unit = image->y_unit = image->z_unit = NULL;
    image->pixel_width = image->pixel_height = 1;
    image->pixel_depth = 0;
    image->origin_x = image->origin_y = image->origin_z = 0;
}

static inline void copy_calibration(imf_image *to, const imf_image *from)
{
    to->unit = from->unit;
    to->y_unit = from->y_unit;
    to->z_unit = from->z_unit;
    to->time_unit = from->time_unit;
    to->pixel_width = from->pixel_width;
    to->pixel_height = from->pixel_height;
    to->pixel_depth = from->pixel_depth;
    to->frame_interval = from->frame_interval;
    to->origin_x = from->origin_x;
    to->origin_y = from->origin_y;
    to->origin_z = from->origin_z;
}

#endif
