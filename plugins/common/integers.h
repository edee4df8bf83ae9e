/* What an image's integer samples stand for. */
#ifndef PLUGINS_COMMON_INTEGERS_H
#define PLUGINS_COMMON_INTEGERS_H

#include <imgfilter/kernel.h>
#include <imgfilter/plugin.h>

/* The sample that stands for 0. */
static inline int zero_sample(const imf_image *image)
{
    return image->flags & IMF_IMAGE_SIGNED ? 32768 : 0;
}

/* 8-bit RGB is the only colour type that ImageJ has, and so the only one with its quirks. */
static inline bool is_rgb8(const imf_image *image)
{
    return image->type == IMF_U8 && image->colors > 1;
}

/* Under an inverting lookup table, what the user calls light is a low sample. */
static inline bool has_inverting_lut(const imf_image *image)
{
    return (image->flags & IMF_IMAGE_INVERTING_LUT) != 0;
}

static inline int value_count(imf_type type)
{
    return type == IMF_U8 ? 256 : 65536;
}

#endif
