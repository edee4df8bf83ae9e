#include "image/info.h"

image_info image_info_make(imf_type type, int32_t width, int32_t height, int32_t colors)
{
    return (image_info){.shape = {.struct_size = sizeof(imf_image),
                                  .type = type,
                                  .width = width,
                                  .height = height,
                                  .colors = colors,
                                  .channels = 1,
                                  .depth = 1,
                                  .frames = 1,
                                  .pixel_width = 1,
                                  .pixel_height = 1}};
}

image_info image_info_derive(const image_info *in, const imf_image *shape, int32_t kind)
{
    image_info out = *in;
    out.shape = *shape;
    if (kind == IMF_OUTPUT_VALUES || kind == IMF_OUTPUT_MASK || shape->colors != in->shape.colors)
        out.icc_profile = (blob){0};
    return out;
}

uint32_t image_type_bit(const imf_image *shape)
{
    return (uint32_t)(shape->colors == 1 ? IMF_GRAY8 : IMF_RGB8) << (shape->type - IMF_U8);
}

const char *image_type_name(uint32_t bit)
{
    static const char *const names[] = {"gray8", "gray16", "gray32", "rgb8",
                                        "rgb16", "rgb32",  "mask"};
    return names[__builtin_ctz(bit)];
}
