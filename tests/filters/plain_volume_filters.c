#include "plain_linear.h"
#include "plain_volumes.h"

#include <math.h>
#include <stdlib.h>

memory_image *new_volume(imf_type type, int width, int height, int depth)
{
    image_info info = image_info_make(type, width, height, 1);
    info.shape.depth = depth;
    memory_image *volume = memory_image_new(&info);
    ck_assert_ptr_nonnull(volume);
    return volume;
}

static bool is_in_window(const double radii[3], int dx, int dy, int dz)
{
    const int offsets[3] = {dx, dy, dz};
    double sum = 0;
    for (int axis = 0; axis < 3; axis++) {
        const float radius = (float)radii[axis];
        sum += radius > 0 ? offsets[axis] * offsets[axis] * (1.0 / (radius * radius)) : 0;
    }
    return sum <= 1;
}

/* Lists the window's samples in raster order, and returns their count. */
static int list_window(const memory_image *in, const double radii[3], int x, int y, int z,
                       float *samples)
{
    const imf_image *shape = shape_of(in);
    const int rx = (int)ceil(radii[0]), ry = (int)ceil(radii[1]), rz = (int)ceil(radii[2]);
    int count = 0;
    for (int k = z > rz ? z - rz : 0; k <= z + rz && k < shape->depth; k++)
        for (int j = y > ry ? y - ry : 0; j <= y + ry && j < shape->height; j++)
            for (int i = x > rx ? x - rx : 0; i <= x + rx && i < shape->width; i++)
                if (is_in_window(radii, i - x, j - y, k - z))
                    samples[count++] = sample_at(in, i, j, k);
    return count;
}

static int in_java_order(const void *first, const void *second)
{
    const float a = *(const float *)first, b = *(const float *)second;
    if (isnan(a) || isnan(b))
        return !!isnan(a) - !!isnan(b);
    return a == b ? !!signbit(b) - !!signbit(a) : (a > b) - (a < b);
}

static double rank_of(const char *name, float *v, int n)
{
    if (strcmp(name, "median") == 0) {
        qsort(v, n, sizeof *v, in_java_order);
        return n % 2 ? v[n / 2] : (v[n / 2 - 1] + v[n / 2]) / 2;
    }
    double sum = 0, squares = 0;
    float least = n > 0 ? v[0] : NAN, greatest = least;
    for (int i = 0; i < n; i++) {
        sum += v[i];
        squares += v[i] * v[i];
        least = v[i] < least ? v[i] : least;
        greatest = v[i] > greatest ? v[i] : greatest;
    }
    if (strcmp(name, "variance") == 0)
        return n > 1 ? (squares - sum * sum / n) / (n - 1) : 0;
    if (strcmp(name, "mean") == 0)
        return sum / n;
    return strcmp(name, "min") == 0 ? least : greatest;
}

memory_image *plain_rank_3d(const memory_image *in, const char *name, const double radii[3])
{
    const imf_image *shape = shape_of(in);
    const imf_type type = strcmp(name, "variance") == 0 ? IMF_F32 : shape->type;
    memory_image *out = new_volume(type, shape->width, shape->height, shape->depth);
    float *samples = malloc(sizeof(float) * shape->width * shape->height * shape->depth);
    for (int z = 0; z < shape->depth; z++) {
        for (int y = 0; y < shape->height; y++) {
            for (int x = 0; x < shape->width; x++) {
                const double value =
                    rank_of(name, samples, list_window(in, radii, x, y, z, samples));
                set_sample(out, x, y, z, (float)(type == IMF_F32 ? value : trunc(value + 0.5)));
            }
        }
    }
    free(samples);
    return out;
}

/* Blurs along y, and frees `plane`. */
static plain_plane blur_columns(plain_plane plane, double sigma, imf_type type)
{
    return transposed(plain_gaussian_rows(transposed(plane), sigma, type));
}

memory_image *plain_gaussian_3d(const memory_image *in, const double sigmas[3])
{
    const imf_image *shape = shape_of(in);
    const int area = shape->width * shape->height;
    memory_image *out = new_volume(shape->type, shape->width, shape->height, shape->depth);
    plain_plane lines = new_plain_plane(area, shape->depth);
    for (int z = 0; z < shape->depth; z++) {
        plain_plane plane = plain_gaussian_rows(read_plain_plane(in, z), sigmas[0], shape->type);
        store_plain_plane(out, z, blur_columns(plane, sigmas[1], shape->type));
        plane = read_plain_plane(out, z);
        memcpy(plain_at(lines, 0, z), plane.samples, sizeof(float) * area);
        free(plane.samples);
    }
    lines = blur_columns(lines, sigmas[2], shape->type);
    for (int z = 0; z < shape->depth; z++) {
        const plain_plane plane = new_plain_plane(shape->width, shape->height);
        memcpy(plane.samples, plain_at(lines, 0, z), sizeof(float) * area);
        store_plain_plane(out, z, plane);
    }
    free(lines.samples);
    return out;
}
