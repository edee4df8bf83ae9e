#include "plain_image.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

plain_plane new_plain_plane(int width, int height)
{
    const plain_plane plane = {width, height, calloc((size_t)width * height, sizeof(float))};
    if (!plane.samples)
        abort();
    return plane;
}

plain_plane read_plain_plane(const memory_image *image, int plane)
{
    const plain_plane out = new_plain_plane(shape_of(image)->width, shape_of(image)->height);
    for (int y = 0; y < out.height; y++) {
        for (int x = 0; x < out.width; x++)
            *plain_at(out, x, y) = sample_at(image, x, y, plane);
    }
    return out;
}

void store_plain_plane(memory_image *image, int plane, plain_plane from)
{
    const imf_type type = shape_of(image)->type;
    const float white = type == IMF_U8 ? 255 : 65535;
    for (int y = 0; y < from.height; y++) {
        for (int x = 0; x < from.width; x++) {
            const float v = *plain_at(from, x, y);
            set_sample(image, x, y, plane,
                       type == IMF_F32 ? v : floorf(fminf(fmaxf(v + 0.5f, 0), white)));
        }
    }
    free(from.samples);
}

plain_plane transposed(plain_plane plane)
{
    const plain_plane out = new_plain_plane(plane.height, plane.width);
    for (int y = 0; y < out.height; y++) {
        for (int x = 0; x < out.width; x++)
            *plain_at(out, x, y) = *plain_at(plane, y, x);
    }
    free(plane.samples);
    return out;
}

memory_image *noise_image(imf_type type, int width, int height, int colors)
{
    random_state r = {(uint64_t)width * height};
    memory_image *image = new_image(type, width, height, colors);
    fill_with_noise(image, &r);
    return image;
}

static int random_side(random_state *r, int longest)
{
    const int limits[] = {1, 5, 40, longest, longest, longest};
    return random_between(r, 1, limits[random_between(r, 0, 5)]);
}

memory_image *random_noise(random_state *r, int longest)
{
    const imf_type type = random_between(r, IMF_U8, IMF_F32);
    const int width = random_side(r, longest), height = random_side(r, longest);
    memory_image *image = new_image(type, width, height, random_between(r, 0, 3) ? 1 : 3);
    fill_with_noise(image, r);
    if (type == IMF_F32 && random_between(r, 0, 2) == 0) {
        set_sample(image, random_between(r, 0, width - 1), 0, 0, NAN);
        set_sample(image, width - 1, random_between(r, 0, height - 1), 0, INFINITY);
    }
    return image;
}

memory_image *image_of(imf_type type, int width, int height, const float *samples)
{
    memory_image *image = new_image(type, width, height, 1);
    for (int i = 0; i < width * height; i++)
        set_sample(image, i % width, i / width, 0, samples[i]);
    return image;
}
