#include "check/specimen.h"

#include <imgfilter/kernel.h>

enum { STACK_SLICES = 3, BLOB_SIDE = 11 };

static imf_type sample_type(const specimen *s)
{
    return s->type & (IMF_GRAY32 | IMF_RGB32)   ? IMF_F32
           : s->type & (IMF_GRAY16 | IMF_RGB16) ? IMF_U16
                                                : IMF_U8;
}

bool specimen_exists(const specimen *s)
{
    return (s->trait != SPECIMEN_SIGNED || s->type == IMF_GRAY16) &&
           (s->trait != SPECIMEN_NOT_FINITE || sample_type(s) == IMF_F32);
}

void specimen_describe(const specimen *s, char *text, size_t size)
{
    static const char *const traits[SPECIMEN_TRAITS] = {
        [SPECIMEN_PLAIN] = "",
        [SPECIMEN_FLAT] = " of one value",
        [SPECIMEN_SIGNED] = ", signed",
        [SPECIMEN_NOT_FINITE] = " with NaN and infinities",
        [SPECIMEN_ALPHA] = " with alpha",
        [SPECIMEN_STACK] = " stack",
        [SPECIMEN_RECTANGLE] = " with a rectangle selected",
        [SPECIMEN_SHAPE] = " with a shape selected",
    };
    snprintf(text, size, "%d x %d %s%s", s->width, s->height, image_type_name(s->type),
             traits[s->trait]);
}

static uint32_t scramble(uint32_t x, uint32_t y, uint32_t plane)
{
    uint32_t bits = (x + 1) * 0x9e3779b1 ^ (y + 1) * 0x85ebca77 ^ plane * 0xc2b2ae3d;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6d;
    return bits ^ bits >> 13;
}

/* Noisy blobs, so that there are objects and edges, with both ends of the range among them. */
static float sample_at(const specimen *s, int x, int y, int plane)
{
    const float white = imf_white(sample_type(s));
    if (s->trait == SPECIMEN_FLAT)
        return white;
    const uint32_t noise = scramble(x, y, plane), rarity = noise % 64;
    const bool is_bright = scramble(x / BLOB_SIDE, (y + x / 3) / BLOB_SIDE, plane) % 5 < 2;
    if (s->type == IMF_MASK)
        return is_bright != (rarity == 0) ? white : 0;
    if (s->trait == SPECIMEN_NOT_FINITE && rarity < 3)
        return rarity == 0 ? IMF_NAN : rarity == 1 ? IMF_INFINITY : -IMF_INFINITY;
    const float level = (is_bright ? 0.65f : -0.02f) + 0.4f * (float)(noise >> 8) / 0x1p24f;
    return level * white;
}

memory_image *specimen_draw(const specimen *s)
{
    image_info info =
        image_info_make(sample_type(s), s->width, s->height, s->type & IMF_RGB ? 3 : 1);
    info.shape.depth = s->trait == SPECIMEN_STACK ? STACK_SLICES : 1;
    info.shape.flags = s->trait == SPECIMEN_ALPHA    ? IMF_IMAGE_ALPHA
                       : s->trait == SPECIMEN_SIGNED ? IMF_IMAGE_SIGNED
                                                     : 0;
    memory_image *image = memory_image_new(&info);
    if (!image)
        return NULL;

    const imf_buffer *p = &image->planes;
    const imf_dst dst = {p->data, p->pitch, p->stride, p->width, p->height, p->depth, p->type};
    for (int plane = 0; plane < dst.depth; plane++)
        for (int y = 0; y < dst.height; y++)
            for (int x = 0; x < dst.width; x++)
                imf_put(dst, x, y, plane, sample_at(s, x, y, plane));
    return image;
}

bool specimen_select(const specimen *s, queues *l, selection *out, error *err)
{
    const imf_rect bounds = {s->width / 7, s->height / 5, (s->width * 2 + 1) / 3,
                             (s->height + 1) / 2};
    *out = (selection){.bounds = bounds};
    if (s->trait != SPECIMEN_SHAPE)
        return true;
    out->mask = view_new(&l->cpu, IMF_U8, s->width, s->height, 1, err);
    if (!out->mask.pixels)
        return false;

    /* A triangle that touches each side of the bounds. */
    const imf_buffer mask = view_on(out->mask, IMF_DEVICE_CPU);
    memset(mask.data, 0, (size_t)mask.stride);
    for (int y = 0; y < bounds.height; y++)
        memset((char *)mask.data + (bounds.y + y) * mask.pitch + bounds.x, 255,
               (size_t)(bounds.width * (y + 1) / bounds.height));
    return true;
}
