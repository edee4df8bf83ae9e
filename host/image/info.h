/* All that is known of an image apart from its pixels. */
#ifndef IMAGE_INFO_H
#define IMAGE_INFO_H

#include "base/error.h"

typedef struct blob {
    const uint8_t *data;
    size_t size;
} blob;

typedef struct display_range {
    bool known;
    double low, high; /* as samples are held: signed ones offset by 32768 */
} display_range;

/* Pointers belong to the source that the image came from. */
typedef struct image_info {
    imf_image shape;     /* what filters see */
    display_range range; /* only if the file stores one, or a filter set it */
    blob icc_profile;
    blob exif;
} image_info;

/* An uncalibrated image of one slice. */
image_info image_info_make(imf_type type, int32_t width, int32_t height, int32_t colors);

/* Describes a filter's output, which has this shape and kind (IMF_OUTPUT_), by keeping what
 * still holds of its input's description. The caller sees to the display range. */
image_info image_info_derive(const image_info *in, const imf_image *shape, int32_t kind);

static inline bool image_has_alpha(const imf_image *shape)
{
    return (shape->flags & IMF_IMAGE_ALPHA) != 0;
}

/* Colours and alpha. */
static inline int image_plane_count(const imf_image *shape)
{
    return shape->colors + image_has_alpha(shape);
}

/* The IMF_GRAY8 to IMF_RGB32 bit for an image, and its name: "gray8" to "rgb32". */
uint32_t image_type_bit(const imf_image *shape);
const char *image_type_name(uint32_t bit);

#endif
