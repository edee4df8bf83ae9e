/* All that is known of an image apart from its pixels. */
#ifndef IMAGE_INFO_H
#define IMAGE_INFO_H

#include "base/arena.h"

typedef struct blob {
    const uint8_t *data;
    size_t size;
} blob;

typedef struct display_range {
    bool known;
    double low, high; /* as samples are held: signed ones offset by 32768 */
} display_range;

typedef struct blob_list {
    const blob *items;
    size_t count;
} blob_list;

/* What ImageJ stores beside an image. We carry these, with numbers and text little-endian. */
typedef enum attachment {
    ATTACHMENT_NOTES,
    ATTACHMENT_SLICE_LABELS,
    ATTACHMENT_CHANNEL_RANGES,
    ATTACHMENT_CHANNEL_LUTS, /* only in a file: an image has them in its shape */
    ATTACHMENT_SELECTION,
    ATTACHMENT_OVERLAY,
    ATTACHMENT_PROPERTIES,
    ATTACHMENT_KINDS,
} attachment;

/* How ImageJ shows a stack. Zero or NULL is its default. */
typedef struct stack_info {
    double frames_per_second;
    const char *channel_mode; /* "composite", "color" or "grayscale" */
    bool is_hyperstack, loops;
} stack_info;

enum { MAX_COEFFICIENTS = 10 };

/* The formula behind an image's table of physical values, as ImageJ stores it. */
typedef struct value_calibration {
    int function; /* in ImageJ's numbering */
    int coefficient_count;
    double coefficients[MAX_COEFFICIENTS];
    bool clips_at_zero;
} value_calibration;

/* Pointers belong to the source that the image came from. image_info_own must know each. */
typedef struct image_info {
    imf_image shape;        /* what filters see */
    display_range range;    /* only if the file stores one, or a filter set it */
    bool is_mask_or_values; /* made by a filter, and so spoilt by a lossy format */
    blob icc_profile;
    blob png_color_chunks; /* gAMA, cHRM, sRGB and cICP, as they lie in a file */
    blob exif;             /* from its TIFF header on */
    const value_calibration *value_formula;
    stack_info stack;
    blob_list attachments[ATTACHMENT_KINDS];
} image_info;

/* An uncalibrated image of one slice. */
image_info image_info_make(imf_type type, int32_t width, int32_t height, int32_t colors);

/* Describes a filter's output, which has this shape and kind (IMF_OUTPUT_), by keeping what
 * still holds of its input's description. The caller sees to the display range. */
image_info image_info_derive(const image_info *in, const imf_image *shape, int32_t kind);

/* The same pixels and dimensions, with no metadata. An inverting lookup table stays, since the
 * image would be a negative without it. */
image_info image_info_strip(const image_info *in);

/* Replaces all that `info` points to by copies in `memory`. */
bool image_info_own(image_info *info, arena *memory, error *err);

/* Makes the blob of ATTACHMENT_CHANNEL_RANGES. It has no data when memory runs out. */
blob channel_ranges_pack(const display_range *ranges, int32_t channels, arena *memory);

static inline bool image_is_signed(const imf_image *shape)
{
    return (shape->flags & IMF_IMAGE_SIGNED) != 0;
}

/* The sample that stands for 0, since signed samples are held with an offset. */
static inline float image_zero(const imf_image *shape)
{
    return image_is_signed(shape) ? 32768 : 0;
}

/* The length of the table of physical values of an 8-bit or 16-bit image. */
static inline size_t image_value_count(const imf_image *shape)
{
    return shape->type == IMF_U8 ? UINT8_MAX + 1 : UINT16_MAX + 1;
}

/* The units of the voxel depth, which may be NULL, and of the frame interval. */
static inline const char *image_z_unit(const imf_image *shape)
{
    return shape->z_unit ? shape->z_unit : shape->unit;
}
static inline const char *image_time_unit(const imf_image *shape)
{
    return shape->time_unit ? shape->time_unit : "s";
}

static inline bool image_has_alpha(const imf_image *shape)
{
    return (shape->flags & IMF_IMAGE_ALPHA) != 0;
}

/* Colours and alpha. */
static inline int image_plane_count(const imf_image *shape)
{
    return shape->colors + image_has_alpha(shape);
}

/* Without the padding of rows. */
static inline double image_slice_bytes(const imf_image *shape)
{
    return (double)shape->width * shape->height * image_plane_count(shape) *
           imf_type_size(shape->type);
}

/* The IMF_GRAY8 to IMF_RGB32 bit for an image, and its name: "gray8" to "rgb32". */
uint32_t image_type_bit(const imf_image *shape);
const char *image_type_name(uint32_t bit);

#endif
