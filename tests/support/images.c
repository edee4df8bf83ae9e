#include "support/images.h"

#include "base/arena.h"
#include "codec/codec.h"
#include "image/planes.h"

#include <math.h>
#include <stdlib.h>

memory_image *new_image(imf_type type, int width, int height, int colors)
{
    const image_info info = image_info_make(type, width, height, colors);
    memory_image *image = memory_image_new(&info);
    ck_assert_ptr_nonnull(image);
    return image;
}

/* Holds what loaded images point to, which outlives their files. */
static arena kept;

static const void *keep(const void *data, size_t size)
{
    return data ? arena_copy(&kept, data, size) : NULL;
}

static const char *keep_text(const char *text)
{
    return text ? arena_strdup(&kept, text) : NULL;
}

memory_image *load_image(const char *path)
{
    error err;
    image_source *source = codec_open(path, &(read_options){.max_pixels = INT64_MAX}, NULL, &err);
    assert_ok(source, err);
    memory_image *image = memory_image_read(source, &err);
    assert_ok(image, err);

    imf_image shape = source->info.shape;
    shape.unit = keep_text(shape.unit);
    shape.y_unit = keep_text(shape.y_unit);
    shape.z_unit = keep_text(shape.z_unit);
    shape.time_unit = keep_text(shape.time_unit);
    shape.value_unit = keep_text(shape.value_unit);
    shape.luts = keep(shape.luts, shape.lut_count * sizeof *shape.luts);
    shape.values = keep(shape.values, sizeof *shape.values << (shape.type == IMF_U8 ? 8 : 16));
    image->source.info = (image_info){.shape = shape, .range = source->info.range};
    image->source.name = keep_text(path);
    source->close(source);
    return image;
}

static void *row_of(const memory_image *image, int y, int plane)
{
    return (char *)image->planes.data + plane * image->planes.stride + y * image->planes.pitch;
}

float sample_at(const memory_image *image, int x, int y, int plane)
{
    const void *row = row_of(image, y, plane);
    if (image->planes.type == IMF_F32)
        return ((const float *)row)[x];
    return image->planes.type == IMF_U8 ? ((const uint8_t *)row)[x] : ((const uint16_t *)row)[x];
}

void set_sample(memory_image *image, int x, int y, int plane, float value)
{
    void *row = row_of(image, y, plane);
    if (image->planes.type == IMF_U8)
        ((uint8_t *)row)[x] = (uint8_t)value;
    else if (image->planes.type == IMF_U16)
        ((uint16_t *)row)[x] = (uint16_t)value;
    else
        ((float *)row)[x] = value;
}

void fill_with_noise(memory_image *image, random_state *r)
{
    const imf_buffer *p = &image->planes;
    const double low = p->type == IMF_F32 ? -100 : 0;
    const double span = p->type == IMF_U8 ? 256 : p->type == IMF_U16 ? 65536 : 1100;
    for (int plane = 0; plane < p->depth; plane++) {
        for (int y = 0; y < p->height; y++) {
            for (int x = 0; x < p->width; x++) {
                const double value = low + random_unit(r) * span;
                set_sample(image, x, y, plane, (float)(p->type == IMF_F32 ? value : floor(value)));
            }
        }
    }
}

static void assert_same_shape(const memory_image *actual, const memory_image *expected,
                              const char *what)
{
    const imf_image *a = &actual->source.info.shape, *e = &expected->source.info.shape;
    /* The files that hold ImageJ's answers have no lookup tables. */
    const uint32_t differences = (a->flags ^ e->flags) & ~(uint32_t)IMF_IMAGE_INVERTING_LUT;
    ck_assert_msg(a->type == e->type && a->colors == e->colors && !differences,
                  "%s: %s with flags %u, not %s with %u", what, image_type_name(image_type_bit(a)),
                  a->flags, image_type_name(image_type_bit(e)), e->flags);
    ck_assert_msg(a->width == e->width && a->height == e->height && a->channels == e->channels &&
                      a->depth == e->depth && a->frames == e->frames,
                  "%s: %d x %d c%d z%d t%d, not %d x %d c%d z%d t%d", what, a->width, a->height,
                  a->channels, a->depth, a->frames, e->width, e->height, e->channels, e->depth,
                  e->frames);
}

static int32_t bits_of(float value)
{
    int32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Negative `steps` asks for the same bits. */
static bool is_close(float a, float b, imf_type type, int steps)
{
    if (steps < 0)
        return bits_of(a) == bits_of(b);
    if (a == b || isnan(a) || isnan(b))
        return isnan(a) == isnan(b);
    return (type == IMF_F32 ? (double)llabs((long long)bits_of(a) - bits_of(b)) : fabsf(a - b)) <=
           steps;
}

void assert_close_image(const memory_image *actual, const memory_image *expected, int steps,
                        const char *what)
{
    assert_same_shape(actual, expected, what);
    const imf_buffer *p = &actual->planes;
    for (int plane = 0; plane < p->depth; plane++) {
        for (int y = 0; y < p->height; y++) {
            if (memcmp(row_of(actual, y, plane), row_of(expected, y, plane),
                       (size_t)planes_row_bytes(p)) == 0)
                continue;
            for (int x = 0; x < p->width; x++) {
                const float a = sample_at(actual, x, y, plane),
                            e = sample_at(expected, x, y, plane);
                if (!is_close(a, e, p->type, steps))
                    ck_abort_msg("%s: (%d, %d) of plane %d is %.9g, not %.9g, in %d x %d %s", what,
                                 x, y, plane, a, e, p->width, p->height,
                                 image_type_name(image_type_bit(&actual->source.info.shape)));
            }
        }
    }
}

void assert_same_image(const memory_image *actual, const memory_image *expected, const char *what)
{
    assert_close_image(actual, expected, -1, what);
}
