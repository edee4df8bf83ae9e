/* The description of an image. Include plugin.h, not this. */
#ifndef IMGFILTER_IMAGE_H
#define IMGFILTER_IMAGE_H

#include "types.h"

enum {
    IMF_IMAGE_ALPHA = 1 << 0,
    IMF_IMAGE_SIGNED = 1 << 1, /* u16 samples stand for their value minus 32768 */
};

/* An image without its pixels. Always the host's memory: never declare one. */
typedef struct imf_image {
    uint32_t struct_size;
    uint32_t flags;
    imf_type type;
    int32_t width, height;
    int32_t colors; /* planes in a slice, alpha not counted: 1 for gray, 3 for RGB */
    /* A stack has channels * depth * frames slices; channel varies fastest, then depth. */
    int32_t channels, depth, frames;
    /* Spatial calibration. Without one, `unit` is NULL, the sizes are 1 and the origin is 0. */
    const char *unit, *y_unit;
    double pixel_width, pixel_height;
    double origin_x, origin_y; /* in pixels */
    double x_dpi, y_dpi;       /* for printing, never for measuring; 0 if unknown */
} imf_image;

#endif
