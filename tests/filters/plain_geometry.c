#include "plain_geometry.h"

#include <imgfilter/kernel.h>

#include <math.h>
#include <stdlib.h>

static double kappa(double t)
{
    t = fabs(t);
    return t < 1   ? t * t * (t * 1.5 - 2.5) + 1
           : t < 2 ? -0.5 * t * t * t + 2.5 * t * t - 4 * t + 2
                   : 0;
}

/* Averages the `source` rectangle down to `width` columns, and frees `in`. */
static plain_plane average_rows(plain_plane in, imf_rect source, int width,
                                plain_interpolation interpolation)
{
    const plain_plane out = new_plain_plane(width, source.height);
    const int start = source.x;
    const double k = (double)source.width / width, half = (1 << interpolation) / 2.0;
    for (int x = 0; x < width; x++) {
        const int low = (int)ceil(1e-8 + (start - 0.5 + (x - half + 0.5) * k));
        const int high = (int)floor(-1e-8 + (start - 0.5 + (x + half + 0.5) * k));
        const int first = nearest_inside(low, in.width);
        const plain_plane weights = new_plain_plane(nearest_inside(high, in.width) - first + 1, 1);
        double total = 0;
        for (int i = low; i <= high; i++) {
            const double t = x - ((i - start + 0.5) / k - 0.5);
            const float raw =
                (const float[]){1, 1 - (float)fabs(t), (float)kappa(t)}[interpolation];
            *plain_at(weights, i - first, 0) += raw;
            total += raw;
        }
        for (int y = 0; y < out.height; y++) {
            for (int i = 0; i < weights.width; i++)
                *plain_at(out, x, y) +=
                    *plain_at(in, first + i, source.y + y) * (float)(weights.samples[i] / total);
        }
        free(weights.samples);
    }
    free(in.samples);
    return out;
}

static double between(double a, double b, double t)
{
    if (t < 0.5 ? isnan(b) : isnan(a))
        return t < 0.5 ? a : b;
    return a + t * (b - a);
}

static double interpolate(plain_plane in, double x, double y, plain_interpolation interpolation)
{
    if (interpolation == PLAIN_NONE)
        return *plain_at(in, (int)x, (int)y);
    x = x >= in.width - 1 ? in.width - 1.001 : fmax(x, 0);
    y = y >= in.height - 1 ? in.height - 1.001 : fmax(y, 0);
    const int u = (int)x, v = (int)y;
    if (interpolation == PLAIN_BILINEAR || u == 0 || v == 0 || u >= in.width - 2 ||
        v >= in.height - 2)
        return between(between(*plain_at(in, u, v), *plain_at(in, u + 1, v), x - u),
                       between(*plain_at(in, u, v + 1), *plain_at(in, u + 1, v + 1), x - u), y - v);
    double sum = 0;
    for (int j = v - 1; j <= v + 2; j++) {
        double row = 0;
        for (int i = u - 1; i <= u + 2; i++)
            row += *plain_at(in, i, j) * kappa(x - i);
        sum += row * kappa(y - j);
    }
    return sum;
}

static double position(int at, int target, int start, int count, bool shifted)
{
    const double k = (double)target / count;
    return (at - (target / 2.0 + (shifted ? k / 4 : 0))) / k + (start + count / 2.0);
}

static float along_line(plain_plane line, int at, int target)
{
    const int last = line.width * line.height - 1;
    const double x = target == 1 ? 0 : at * ((double)last / (target - 1)), phi = x - (int)x;
    return (float)((1 - phi) * line.samples[(int)x] +
                   phi * line.samples[nearest_inside((int)x + 1, last + 1)]);
}

static float sampled_at(plain_plane in, int x, int y, plain_resizing how, bool whole_numbers)
{
    const imf_rect s = how.source;
    const bool smooth = how.interpolation != PLAIN_NONE;
    if (how.width == s.width && how.height == s.height)
        return *plain_at(in, s.x + x, s.y + y);
    if (smooth && (in.width == 1 || in.height == 1))
        return in.width == 1 ? along_line(in, y, how.height) : along_line(in, x, how.width);
    const double value =
        interpolate(in, position(x, how.width, s.x, s.width, smooth && how.width != in.width),
                    position(y, how.height, s.y, s.height, smooth && how.height != in.height),
                    how.interpolation);
    return (float)(whole_numbers ? floor(value + 0.5) : value);
}

static plain_plane resize_plane(plain_plane in, plain_resizing how, bool whole_numbers)
{
    if (how.average && how.width < how.source.width) {
        in = average_rows(in, how.source, how.width, how.interpolation);
        how.source = (imf_rect){0, 0, in.width, in.height};
        whole_numbers = false;
    }
    if (how.average && how.height < how.source.height) {
        const imf_rect turned = {how.source.y, how.source.x, how.source.height, how.source.width};
        in = transposed(average_rows(transposed(in), turned, how.height, how.interpolation));
        how.source = (imf_rect){0, 0, in.width, in.height};
        whole_numbers = false;
    }
    const plain_plane out = new_plain_plane(how.width, how.height);
    for (int y = 0; y < out.height; y++) {
        for (int x = 0; x < out.width; x++)
            *plain_at(out, x, y) = sampled_at(in, x, y, how, whole_numbers);
    }
    free(in.samples);
    return out;
}

memory_image *plain_resize(const memory_image *in, plain_resizing how)
{
    const imf_image *shape = shape_of(in);
    memory_image *out = new_image(shape->type, how.width, how.height, shape->colors);
    for (int z = 0; z < shape->colors; z++)
        store_plain_plane(out, z,
                          resize_plane(read_plain_plane(in, z), how, shape->type != IMF_F32));
    return out;
}

static double read_turned(plain_plane in, double x, double y, plain_interpolation interpolation)
{
    const double start = interpolation == PLAIN_BICUBIC ? -1 : -0.01;
    const double rounding = interpolation == PLAIN_NONE ? 0.5 : 0;
    if (x < start || x >= in.width || y < start || y >= in.height)
        return 0;
    return interpolate(in, x + rounding, y + rounding, interpolation);
}

memory_image *plain_rotate(const memory_image *in, double degrees,
                           plain_interpolation interpolation)
{
    const imf_image *shape = shape_of(in);
    const double c = imf_cos(-degrees / (180 / IMF_PI)), s = imf_sin(-degrees / (180 / IMF_PI));
    const double a = (shape->width - 1) / 2.0, b = (shape->height - 1) / 2.0;
    memory_image *out = new_image(shape->type, shape->width, shape->height, shape->colors);
    for (int z = 0; z < shape->colors; z++) {
        const plain_plane from = read_plain_plane(in, z),
                          to = new_plain_plane(from.width, from.height);
        for (int y = 0; y < to.height; y++) {
            for (int x = 0; x < to.width; x++) {
                const double value =
                    read_turned(from, x * c + (b * s - a * c - y * s + a),
                                x * s + (-a * s - b * c + y * c + b), interpolation);
                *plain_at(to, x, y) = (float)(shape->type == IMF_F32 ? value : floor(value + 0.5));
            }
        }
        free(from.samples);
        store_plain_plane(out, z, to);
    }
    return out;
}

static int descending(const void *a, const void *b)
{
    const float first = *(const float *)a, second = *(const float *)b;
    return (first < second) - (first > second);
}

static float bin_block(plain_plane in, imf_rect block, bool is_mean)
{
    const int count = block.width * block.height;
    const plain_plane positive = new_plain_plane(count, 1);
    float sum = 0;
    for (int i = 0; i < count; i++) {
        const float v = *plain_at(in, block.x + i % block.width, block.y + i / block.width);
        sum += v;
        positive.samples[i] = v > 0 ? v : 0;
    }
    qsort(positive.samples, count, sizeof(float), descending);
    const float result = is_mean ? sum / (float)count : positive.samples[count / 2 + 1];
    free(positive.samples);
    return result;
}

memory_image *plain_bin(const memory_image *in, int width, int height, bool is_mean)
{
    const imf_image *shape = shape_of(in);
    const int columns = shape->width / width, rows = shape->height / height;
    memory_image *out = new_image(shape->type, columns, rows, shape->colors);
    for (int z = 0; z < shape->colors; z++) {
        const plain_plane from = read_plain_plane(in, z), to = new_plain_plane(columns, rows);
        for (int y = 0; y < rows; y++) {
            for (int x = 0; x < columns; x++)
                *plain_at(to, x, y) =
                    bin_block(from, (imf_rect){x * width, y * height, width, height}, is_mean);
        }
        free(from.samples);
        store_plain_plane(out, z, to);
    }
    return out;
}
