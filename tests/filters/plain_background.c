#include "plain_background.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

static plain_plane filled(int width, int height, float value)
{
    const plain_plane plane = new_plain_plane(width, height);
    for (int i = 0; i < width * height; i++)
        plane.samples[i] = value;
    return plane;
}

/* Each stage frees its input. */

static plain_plane smoothed(plain_plane in, int dx, int dy)
{
    const plain_plane out = new_plain_plane(in.width, in.height);
    for (int y = 0; y < in.height; y++) {
        for (int x = 0; x < in.width; x++) {
            const float sum =
                *plain_at(in, x - dx, y - dy) + *plain_at(in, x, y) + *plain_at(in, x + dx, y + dy);
            *plain_at(out, x, y) = sum * 0.33333333f;
        }
    }
    free(in.samples);
    return out;
}

static plain_plane shrunk(plain_plane in, int factor)
{
    const plain_plane out =
        filled((in.width - 1) / factor + 1, (in.height - 1) / factor + 1, FLT_MAX);
    for (int y = 0; y < in.height; y++) {
        for (int x = 0; x < in.width; x++) {
            float *cell = plain_at(out, x / factor, y / factor);
            *cell = fminf(*cell, *plain_at(in, x, y));
        }
    }
    free(in.samples);
    return out;
}

static float ball_height(double radius, int dx, int dy)
{
    const double square = radius * radius - dx * dx - dy * dy;
    return square > 0 ? (float)sqrt(square) : 0;
}

static void place_ball(plain_plane in, plain_plane out, double radius, int reach, int cx, int cy)
{
    const int left = (int)fmax(cx - reach, 0), right = (int)fmin(cx + reach, in.width - 1);
    const int top = (int)fmax(cy - reach, 0), bottom = (int)fmin(cy + reach, in.height - 1);
    float level = FLT_MAX;
    for (int y = top; y <= bottom; y++)
        for (int x = left; x <= right; x++)
            level = fminf(level, *plain_at(in, x, y) - ball_height(radius, x - cx, y - cy));
    for (int y = top; y <= bottom; y++) {
        for (int x = left; x <= right; x++) {
            float *surface = plain_at(out, x, y);
            *surface = fmaxf(*surface, level + ball_height(radius, x - cx, y - cy));
        }
    }
}

static plain_plane rolled(plain_plane in, double radius, int trim_percent)
{
    const int trim = (int)(trim_percent * radius) / 100, reach = (int)floor(radius - trim + 0.5);
    const plain_plane out = filled(in.width, in.height, -FLT_MAX);
    for (int y = -reach; y < in.height + reach; y++)
        for (int x = -reach; x < in.width + reach; x++)
            place_ball(in, out, radius, reach, x, y);
    free(in.samples);
    return out;
}

static int first_cell(int pixel, int factor, int cells, float *weight)
{
    const int first = (int)fmin(trunc((pixel - factor * 0.5) / factor), cells - 2);
    *weight = 1 - ((pixel + 0.5f) / factor - (first + 0.5f));
    return first;
}

static float enlarged_along_x(plain_plane small, int factor, int x, int row)
{
    if (row < 0)
        return 0;
    if (small.width == 1)
        return *plain_at(small, 0, row);
    float weight;
    const int first = first_cell(x, factor, small.width, &weight);
    return *plain_at(small, first, row) * weight + *plain_at(small, first + 1, row) * (1 - weight);
}

static float enlarged(plain_plane small, int factor, int x, int y)
{
    if (factor == 1)
        return *plain_at(small, x, y);
    float weight;
    const int first = first_cell(y, factor, small.height, &weight);
    return enlarged_along_x(small, factor, x, first) * weight +
           enlarged_along_x(small, factor, x, first + 1) * (1 - weight);
}

static void subtract_plane(const memory_image *in, memory_image *out, int plane, double radius,
                           bool light)
{
    const imf_image *shape = shape_of(in);
    const int factor = radius <= 10 ? 1 : radius <= 30 ? 2 : radius <= 100 ? 4 : 8;
    const float sign = light ? -1 : 1, white = shape->type == IMF_U8 ? 255 : 65535;

    plain_plane surface = read_plain_plane(in, plane);
    for (int i = 0; i < shape->width * shape->height; i++)
        surface.samples[i] *= sign;
    surface = shrunk(smoothed(smoothed(surface, 1, 0), 0, 1), factor);
    surface = rolled(surface, fmax(1, radius / factor), factor <= 2 ? 24 : factor == 4 ? 32 : 40);

    for (int y = 0; y < shape->height; y++) {
        for (int x = 0; x < shape->width; x++) {
            float v = sample_at(in, x, y, plane) - sign * enlarged(surface, factor, x, y);
            if (shape->type != IMF_F32)
                v = floorf(fminf(fmaxf(v + (light ? white + 0.5f : 0.5f), 0), white));
            set_sample(out, x, y, plane, v);
        }
    }
    free(surface.samples);
}

memory_image *plain_background(const memory_image *in, double radius, bool light)
{
    const imf_image *shape = shape_of(in);
    memory_image *out = new_image(shape->type, shape->width, shape->height, shape->colors);
    for (int plane = 0; plane < shape->colors; plane++)
        subtract_plane(in, out, plane, radius, light);
    return out;
}
