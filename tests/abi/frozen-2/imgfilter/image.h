/* The description of an image. Include plugin.h, not this. */
#ifndef IMGFILTER_IMAGE_H
#define IMGFILTER_IMAGE_H

#include "types.h"

enum {
    IMF_IMAGE_ALPHA = 1 << 0,
    IMF_IMAGE_SIGNED = 1 << 1, /* u16 samples stand for their value minus 32768 */

    /* Since ABI 2. */

    /* The lookup tables show high samples as dark. The host keeps this in step with `luts`. */
    IMF_IMAGE_INVERTING_LUT = 1 << 2,
    IMF_IMAGE_PREMULTIPLIED = 1 << 3, /* the colours have been multiplied by alpha */
    /* The samples are, or were made from, the colours of a palette whose indices may be labels, and
     * the user has not said which is meant. A filter that measures or thresholds refuses them. */
    IMF_IMAGE_UNDECIDED_PALETTE = 1 << 4,
    /* The f32 samples were read from integers of more than 24 bits, so one whose magnitude is
     * IMF_EXACT_INTEGER_LIMIT or more may have been rounded. */
    IMF_IMAGE_WIDE_INTEGERS = 1 << 5,
};

enum { IMF_EXACT_INTEGER_LIMIT = 1 << 24 };

/* The colours in which a gray image is shown, from the low end of its display range to the high
 * end. A lookup table never changes a sample. This struct never grows. */
enum { IMF_LUT_SIZE = 256 };
typedef struct imf_lut {
    uint8_t red[IMF_LUT_SIZE], green[IMF_LUT_SIZE], blue[IMF_LUT_SIZE];
} imf_lut;

/* An image without its pixels. Always the host's memory: never declare one.
 *
 * A pointer that setup() puts in its plan's output must last until the image is done: use static
 * data, a text parameter, another image's pointer, or imf_memory. */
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

    /* Since ABI 2. */

    double pixel_depth;    /* from plane to plane, in z_unit; 0 if unknown: see imf_pixel_depth */
    double origin_z;       /* in planes */
    double frame_interval; /* in time_unit; 0 if unknown */
    const char *z_unit;    /* NULL if it is `unit` */
    const char *time_unit; /* NULL for seconds */

    /* A gray image's lookup tables: none, one for all channels, or one for each. The host drops
     * the input's from a mask or values, and any whose count does not fit the output. */
    const imf_lut *luts;
    int32_t lut_count;

    /* Intensity calibration: the physical value of each of the 256 or 65536 samples of a gray8 or
     * gray16 image, and its unit. NULL if there is none, or only the offset of IMF_IMAGE_SIGNED.
     * A plan may clear `values` but not replace it. The host clears it when the type changes. */
    const float *values;
    const char *value_unit;
} imf_image;

/* The distance between planes to calculate with. ImageJ takes an unknown one as 1. */
static inline double imf_pixel_depth(const imf_image *image)
{
    return image->pixel_depth > 0 ? image->pixel_depth : 1;
}

/* The lookup table of a channel, counted from 0; NULL for plain gray. */
static inline const imf_lut *imf_channel_lut(const imf_image *image, int32_t channel)
{
    return image->lut_count > 1 ? image->luts + channel : image->luts;
}

#endif
