#include "plain_linear.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const int ones[9] = {1, 1, 1, 1, 1, 1, 1, 1, 1};
static const int sharpening[9] = {-1, -1, -1, -1, 12, -1, -1, -1, -1};

static float float_sum(const float n[9], const int weights[9])
{
    float sum = 0;
    for (int i = 0; i < 9; i++)
        sum += (float)weights[i] * n[i];
    return sum;
}

static float three_by_three_at(const float n[9], const imf_image *shape, const char *name,
                               bool at_border)
{
    const bool is_float = shape->type == IMF_F32;
    if (strcmp(name, "smooth") == 0)
        return is_float ? float_sum(n, ones) * 0.11111111f
                        : (float)floor((float_sum(n, ones) + 4.0) / 9);
    if (strcmp(name, "sharpen") == 0) {
        if (shape->type == IMF_U8 && shape->colors == 3)
            return at_border ? n[4] : floorf(float_sum(n, sharpening) / 4);
        return float_sum(n, sharpening) / 4;
    }
    const float u = n[0] + 2 * n[1] + n[2] - n[6] - 2 * n[7] - n[8];
    const float w = n[0] + 2 * n[3] + n[6] - n[2] - 2 * n[5] - n[8];
    return is_float ? sqrtf(u * u + w * w) : (float)floor(sqrt((double)u * u + (double)w * w));
}

memory_image *plain_three_by_three(const memory_image *in, const char *name)
{
    const imf_image *shape = shape_of(in);
    memory_image *out = new_image(shape->type, shape->width, shape->height, shape->colors);
    for (int z = 0; z < shape->colors; z++) {
        const plain_plane from = read_plain_plane(in, z), to = read_plain_plane(in, z);
        for (int y = 0; y < to.height && to.width > 1; y++) {
            for (int x = 0; x < to.width; x++) {
                float near[9];
                for (int i = 0; i < 9; i++)
                    near[i] = *plain_at(from, x + i % 3 - 1, y + i / 3 - 1);
                const bool at_border = x == 0 || y == 0 || x == to.width - 1 || y == to.height - 1;
                *plain_at(to, x, y) = three_by_three_at(near, shape, name, at_border);
            }
        }
        store_plain_plane(out, z, to);
        free(from.samples);
    }
    return out;
}

static double weighted_sum(plain_plane image, int x, int y, plain_plane kernel)
{
    double sum = 0;
    for (int j = 0; j < kernel.height; j++) {
        for (int i = 0; i < kernel.width; i++)
            sum += *plain_at(image, x + i - kernel.width / 2, y + j - kernel.height / 2) *
                   *plain_at(kernel, i, j);
    }
    return sum;
}

memory_image *plain_convolve(const memory_image *in, plain_plane kernel, bool normalize)
{
    const double total = weighted_sum((plain_plane){1, 1, (float[]){1}}, 0, 0, kernel);
    const double scale = normalize && total != 0 ? 1 / total : 1;
    const imf_image *shape = shape_of(in);
    memory_image *out = new_image(shape->type, shape->width, shape->height, shape->colors);
    for (int z = 0; z < shape->colors; z++) {
        const plain_plane from = read_plain_plane(in, z), to = read_plain_plane(in, z);
        for (int y = 0; y < to.height; y++) {
            for (int x = 0; x < to.width; x++)
                *plain_at(to, x, y) = (float)(weighted_sum(from, x, y, kernel) * scale);
        }
        store_plain_plane(out, z, to);
        free(from.samples);
    }
    return out;
}
