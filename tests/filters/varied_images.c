#include "varied_images.h"

#include "codec/codec.h"

#include <math.h>

image_info varied_shape(random_state *r)
{
    static const int most[][2] = {{1, 1},   {70, 1},   {1, 300}, {40, 40},
                                  {40, 40}, {1100, 4}, {9, 300}, {530, 18}};
    const int *limit = most[random_between(r, 0, 7)];
    const imf_type type = random_between(r, IMF_U8, IMF_F32);
    const int width = random_between(r, (limit[0] + 1) / 2, limit[0]);
    const int height = random_between(r, (limit[1] + 1) / 2, limit[1]);
    image_info info = image_info_make(type, width, height, random_between(r, 0, 2) ? 1 : 3);
    if (type == IMF_U16 && random_between(r, 0, 2) == 0)
        info.shape.flags |= IMF_IMAGE_SIGNED;
    return info;
}

static memory_image *black_image(const image_info *info)
{
    memory_image *image = memory_image_new(info);
    ck_assert_ptr_nonnull(image);
    return image;
}

memory_image *varied_image(const image_info *info, bool infinities, random_state *r)
{
    static const float odd[] = {0, 1e-42f, 3e10f, NAN, INFINITY, -INFINITY};
    memory_image *image = black_image(info);
    fill_with_noise(image, r);
    FOR_EACH_SAMPLE (image, x, y, plane) {
        if (random_between(r, 0, 30) > 0)
            continue;
        const int which = random_between(r, 0, infinities ? 5 : 3);
        const float special = infinities || which != 2 ? odd[which] : 1;
        set_sample(image, x, y, plane, info->shape.type == IMF_F32 ? special : (float)(which % 2));
    }
    return image;
}

memory_image *image_like(const memory_image *image, imf_type type, int colors)
{
    image_info info = image->source.info;
    info.shape.type = type;
    info.shape.colors = colors;
    if (type != IMF_U16)
        info.shape.flags &= ~IMF_IMAGE_SIGNED;
    return black_image(&info);
}

memory_image *row_of(imf_type type, int count, const float *values)
{
    memory_image *image = new_image(type, count, 1, 1);
    for (int x = 0; x < count; x++)
        set_sample(image, x, 0, 0, values[x]);
    return image;
}

const char *save_tiff(const memory_image *image, const char *name)
{
    const char *path = scratch_path(name);
    error err = {0};
    image_sink *sink =
        codec_create(path, &image->source.info, &(write_options){.format = FORMAT_TIFF}, &err);
    assert_ok(sink, err);
    const slice pixels = memory_image_slice(image, 0);
    assert_ok(sink->write(sink, &pixels, &(slice_facts){0}, &err) && sink->finish(sink, &err), err);
    sink->close(sink);
    return path;
}

int zero_of(const memory_image *image)
{
    return image->source.info.shape.flags & IMF_IMAGE_SIGNED ? 32768 : 0;
}

int white_of(const memory_image *image)
{
    return image->planes.type == IMF_U8 ? 255 : 65535;
}

display_range extremes_of(const memory_image *image, int first_plane, int count)
{
    display_range range = {true, INFINITY, -INFINITY};
    FOR_EACH_SAMPLE (image, x, y, plane) {
        if (plane < first_plane || plane >= first_plane + count)
            continue;
        range.low = fmin(range.low, sample_at(image, x, y, plane));
        range.high = fmax(range.high, sample_at(image, x, y, plane));
    }
    return range;
}
