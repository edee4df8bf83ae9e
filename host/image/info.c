#include "image/info.h"

#include "image/lut.h"

#include <string.h>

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

static void forget_values(image_info *info)
{
    info->shape.values = NULL;
    info->shape.value_unit = NULL;
    info->shape.flags &= ~(uint32_t)IMF_IMAGE_WIDE_INTEGERS;
    info->value_formula = NULL;
    info->attachments[ATTACHMENT_CHANNEL_RANGES] = (blob_list){0};
}

/* Whether any of these texts, in UTF-16, has more than one line. */
static bool has_line_break(blob_list texts)
{
    for (size_t t = 0; t < texts.count; t++) {
        const blob text = texts.items[t];
        for (size_t i = 0; i + 1 < text.size; i += 2)
            if (text.data[i] == '\n' && text.data[i + 1] == 0)
                return true;
    }
    return false;
}

/* Masks and labels are shared more freely than the pictures that they came from, so they say
 * nothing of who or where. ImageJ keeps a slice's notes, such as a DICOM header, in its label. */
static void forget_notes(image_info *info)
{
    blob_list *attachments = info->attachments;
    info->exif = (blob){0};
    attachments[ATTACHMENT_NOTES] = attachments[ATTACHMENT_PROPERTIES] = (blob_list){0};
    if (has_line_break(attachments[ATTACHMENT_SLICE_LABELS]))
        attachments[ATTACHMENT_SLICE_LABELS] = (blob_list){0};
}

/* Keeps the lookup tables that a filter planned, or left alone, if they suit its output. */
static void derive_luts(image_info *out, const imf_image *old, bool new_meaning)
{
    imf_image *shape = &out->shape;
    const bool inherited = shape->luts == old->luts && shape->lut_count == old->lut_count;
    const bool fit =
        shape->colors == 1 && (shape->lut_count == 1 || shape->lut_count == shape->channels);
    const bool kept = fit && !(inherited && new_meaning);
    image_set_luts(shape, shape->luts, kept ? shape->lut_count : 0);
    if (shape->lut_count > 1 && !inherited && !out->stack.channel_mode)
        out->stack.channel_mode = "composite";
}

image_info image_info_derive(const image_info *in, const imf_image *shape, int32_t kind)
{
    const imf_image *old = &in->shape;
    const bool is_picture = kind != IMF_OUTPUT_VALUES && kind != IMF_OUTPUT_MASK;
    const bool new_meaning = !is_picture || shape->colors != old->colors;
    image_info out = *in;
    out.shape = *shape;
    out.shape.flags |= old->flags & IMF_IMAGE_UNDECIDED_PALETTE;
    if (!image_has_alpha(shape))
        out.shape.flags &= ~(uint32_t)IMF_IMAGE_PREMULTIPLIED;

    if (new_meaning)
        out.icc_profile = out.png_color_chunks = (blob){0};
    if (!is_picture) {
        out.is_mask_or_values = shape->colors == 1; /* an overlay is only to be looked at */
        forget_notes(&out);
    }
    if (new_meaning || shape->type != old->type || shape->values != old->values ||
        image_is_signed(shape) != image_is_signed(old))
        forget_values(&out);
    if (shape->channels != old->channels) {
        out.stack.channel_mode = NULL;
        out.attachments[ATTACHMENT_CHANNEL_RANGES] = (blob_list){0};
    }
    derive_luts(&out, old, new_meaning);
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
    out.shape.flags = shape->flags;
    if (shape->flags & IMF_IMAGE_INVERTING_LUT)
        image_set_luts(&out.shape, shape->luts, shape->lut_count);
    out.shape.channels = shape->channels;
    out.shape.depth = shape->depth;
    out.shape.frames = shape->frames;
    return out;
}

typedef struct copier {
    arena *memory;
    bool has_failed;
} copier;

static void *copy_bytes(copier *c, const void *data, size_t size)
{
    void *copy = data ? arena_copy(c->memory, data, size) : NULL;
    if (data && !copy)
        c->has_failed = true;
    return copy;
}

static void own_text(copier *c, const char **text)
{
    *text = copy_bytes(c, *text, *text ? strlen(*text) : 0);
}

static void own_blob(copier *c, blob *b)
{
    b->data = copy_bytes(c, b->data, b->size);
}

bool image_info_own(image_info *info, arena *memory, error *err)
{
    copier c = {.memory = memory};
    imf_image *shape = &info->shape;
    own_text(&c, &shape->unit);
    own_text(&c, &shape->y_unit);
    own_text(&c, &shape->z_unit);
    own_text(&c, &shape->time_unit);
    own_text(&c, &shape->value_unit);
    own_text(&c, &info->stack.channel_mode);
    own_blob(&c, &info->icc_profile);
    own_blob(&c, &info->png_color_chunks);
    own_blob(&c, &info->exif);

    shape->values = copy_bytes(&c, shape->values, image_value_count(shape) * sizeof(float));
    shape->luts = copy_bytes(&c, shape->luts, (size_t)shape->lut_count * sizeof(imf_lut));
    info->value_formula = copy_bytes(&c, info->value_formula, sizeof(value_calibration));
    for (blob_list *list = info->attachments; list < info->attachments + ATTACHMENT_KINDS; list++) {
        blob *items = copy_bytes(&c, list->items, list->count * sizeof(blob));
        for (size_t i = 0; items && i < list->count; i++)
            own_blob(&c, &items[i]);
        list->items = items;
    }
    if (c.has_failed)
        return fail_memory(err);
    return true;
}

blob channel_ranges_pack(const display_range *ranges, int32_t channels, arena *memory)
{
    double(*pairs)[2] = arena_alloc(memory, (size_t)channels, sizeof *pairs);
    for (int32_t c = 0; pairs && c < channels; c++) {
        pairs[c][0] = ranges[c].low;
        pairs[c][1] = ranges[c].high;
    }
    return (blob){(const uint8_t *)pairs, (size_t)channels * sizeof *pairs};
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
