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

static void forget_appearance(image_info *info)
{
    info->icc_profile = info->png_color_chunks = (blob){0};
    info->lut = NULL;
    info->attachments[ATTACHMENT_CHANNEL_LUTS] = (blob_list){0};
}

static void forget_values(image_info *info)
{
    info->values = NULL;
    info->attachments[ATTACHMENT_CHANNEL_RANGES] = (blob_list){0};
}

static void forget_channels(image_info *info)
{
    info->lut = NULL;
    info->stack.channel_mode = NULL;
    info->attachments[ATTACHMENT_CHANNEL_LUTS] = (blob_list){0};
    info->attachments[ATTACHMENT_CHANNEL_RANGES] = (blob_list){0};
}

image_info image_info_derive(const image_info *in, const imf_image *shape, int32_t kind)
{
    const imf_image *old = &in->shape;
    const bool new_meaning =
        kind == IMF_OUTPUT_VALUES || kind == IMF_OUTPUT_MASK || shape->colors != old->colors;
    image_info out = *in;
    out.shape = *shape;
    if (new_meaning)
        forget_appearance(&out);
    if (new_meaning || shape->type != old->type || image_is_signed(shape) != image_is_signed(old))
        forget_values(&out);
    if (shape->channels != old->channels)
        forget_channels(&out);
    if (imf_slice_count(shape) != imf_slice_count(old))
        out.attachments[ATTACHMENT_SLICE_LABELS] = (blob_list){0};
    /* Any filter may have moved what these outline. */
    if (kind != IMF_OUTPUT_UNCHANGED)
        out.attachments[ATTACHMENT_SELECTION] = out.attachments[ATTACHMENT_OVERLAY] =
            (blob_list){0};
    return out;
}

image_info image_info_strip(const image_info *in)
{
    const imf_image *shape = &in->shape;
    image_info out = image_info_make(shape->type, shape->width, shape->height, shape->colors);
    out.is_premultiplied = in->is_premultiplied;
    out.shape.flags = shape->flags;
    out.shape.channels = shape->channels;
    out.shape.depth = shape->depth;
    out.shape.frames = shape->frames;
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
