#include "check/test_image.h"

#include <imgfilter/kernel.h>

enum { BLOB_SIDE = 11 };

/* Channels, depth and frames. The movie is long enough to have slices far from both of its ends. */
static const int32_t DIMENSIONS[FEATURE_COUNT][3] = {
    [FEATURE_STACK] = {1, 3, 1}, [FEATURE_MOVIE] = {1, 1, 9}, [FEATURE_HYPERSTACK] = {2, 4, 3}};

static imf_type sample_type(const test_image *s)
{
    return s->type & (IMF_GRAY32 | IMF_RGB32)   ? IMF_F32
           : s->type & (IMF_GRAY16 | IMF_RGB16) ? IMF_U16
                                                : IMF_U8;
}

bool test_image_exists(const test_image *s)
{
    if (s->feature == FEATURE_SIGNED)
        return s->type == IMF_GRAY16;
    if (s->feature == FEATURE_NOT_FINITE)
        return sample_type(s) == IMF_F32;
    if (s->feature == FEATURE_MOVIE || s->feature == FEATURE_HYPERSTACK)
        return !(s->type & IMF_RGB);
    return true;
}

void test_image_describe(const test_image *s, char *text, size_t size)
{
    static const char *const features[FEATURE_COUNT] = {
        [FEATURE_NONE] = "",
        [FEATURE_FLAT] = " of one value",
        [FEATURE_SIGNED] = ", signed",
        [FEATURE_NOT_FINITE] = " with NaN and infinities",
        [FEATURE_ALPHA] = " with alpha",
        [FEATURE_STACK] = " stack",
        [FEATURE_MOVIE] = " movie",
        [FEATURE_HYPERSTACK] = " hyperstack",
        [FEATURE_RECTANGLE] = " with a rectangle selected",
        [FEATURE_SHAPE] = " with a shape selected",
    };
    snprintf(text, size, "%d x %d %s%s", s->width, s->height, image_type_name(s->type),
             features[s->feature]);
}

static uint32_t scramble(uint32_t x, uint32_t y, uint32_t plane)
{
    uint32_t bits = (x + 1) * 0x9e3779b1 ^ (y + 1) * 0x85ebca77 ^ plane * 0xc2b2ae3d;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6d;
    return bits ^ bits >> 13;
}

/* An image is noisy blobs, so that there are objects and edges, with both ends of the range among
 * them. */
static float sample_at(const test_image *s, int x, int y, int plane)
{
    const float white = imf_white(sample_type(s));
    if (s->feature == FEATURE_FLAT)
        return white;
    const uint32_t noise = scramble(x, y, plane), rarity = noise % 64;
    const bool is_bright = scramble(x / BLOB_SIDE, (y + x / 3) / BLOB_SIDE, plane) % 5 < 2;
    if (s->type == IMF_MASK)
        return is_bright != (rarity == 0) ? white : 0;
    if (s->feature == FEATURE_NOT_FINITE && rarity < 3)
        return rarity == 0 ? IMF_NAN : rarity == 1 ? IMF_INFINITY : -IMF_INFINITY;
    const float level = (is_bright ? 0.65f : -0.02f) + 0.4f * (float)(noise >> 8) / 0x1p24f;
    return level * white;
}

image_info test_image_info(const test_image *s)
{
    image_info info =
        image_info_make(sample_type(s), s->width, s->height, s->type & IMF_RGB ? 3 : 1);
    const int32_t *dimensions = DIMENSIONS[s->feature];
    if (dimensions[0]) {
        info.shape.channels = dimensions[0];
        info.shape.depth = dimensions[1];
        info.shape.frames = dimensions[2];
    }
    info.shape.flags = s->feature == FEATURE_ALPHA    ? IMF_IMAGE_ALPHA
                       : s->feature == FEATURE_SIGNED ? IMF_IMAGE_SIGNED
                                                      : 0;
    return info;
}

memory_image *test_image_draw(const test_image *s)
{
    const image_info info = test_image_info(s);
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

bool test_image_select(const test_image *s, queues *q, selection *out, error *err)
{
    const imf_rect bounds = {s->width / 7, s->height / 5, (s->width * 2 + 1) / 3,
                             (s->height + 1) / 2};
    *out = (selection){.bounds = bounds};
    if (s->feature != FEATURE_SHAPE)
        return true;
    out->mask = view_new(&q->cpu, IMF_U8, s->width, s->height, 1, err);
    if (!out->mask.pixels)
        return false;

    /* The shape is a triangle that touches each side of the bounds. */
    const imf_buffer mask = view_on(out->mask, IMF_DEVICE_CPU);
    memset(mask.data, 0, (size_t)mask.stride);
    for (int y = 0; y < bounds.height; y++)
        memset((char *)mask.data + (bounds.y + y) * mask.pitch + bounds.x, 255,
               (size_t)(bounds.width * (y + 1) / bounds.height));
    return true;
}
