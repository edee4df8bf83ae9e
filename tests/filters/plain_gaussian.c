#include "plain_linear.h"

#include <math.h>
#include <stdlib.h>

/* Row 0 of the result is the weights by distance, and row 1 the weight beyond each. */
static plain_plane gaussian_kernel(double sigma, double accuracy, int length)
{
    const int cap = length > 50 ? length : 50;
    const int taps = (int)fmin(cap, ceil(sigma * sqrt(-2 * log(accuracy))) + 1);
    const plain_plane kernel = new_plain_plane(taps, 2);
    float *e = kernel.samples;
    for (int i = 0; i < taps; i++)
        e[i] = (float)exp(-0.5 * i * i / sigma / sigma);
    if (taps > 3 && taps < cap) {
        int j = taps - 1;
        double q = sqrt((double)e[j]);
        for (double before = INFINITY; j > taps / 2 && q < before;) {
            before = q;
            j--;
            q = fmin(q, sqrt((double)e[j]) / (taps - j));
        }
        for (int i = j + 2; i < taps; i++)
            e[i] = (float)((taps - i) * (taps - i) * q * q);
    }
    double norm = 0;
    for (int i = 0; i < taps; i++)
        norm += i ? 2.0 * e[i] : e[i];
    norm = taps < cap ? norm : sigma * sqrt(2 * M_PI);
    double rest = 0.5 + 0.5 * e[0] / norm;
    for (int i = 0; i < taps; i++) {
        rest -= e[i] / norm;
        e[taps + i] = (float)rest;
        e[i] = (float)(e[i] / norm);
    }
    return kernel;
}

static float blurred_at(const float *p, int length, int i, plain_plane kernel)
{
    const int taps = kernel.width;
    const float *k = kernel.samples, *beyond = k + taps;
    float sum = p[i] * k[0];
    if (i < taps)
        sum += beyond[i] * p[0];
    if (i + taps > length || (i + taps == length && i >= taps))
        sum += beyond[length - 1 - i] * p[length - 1];
    for (int d = 1; d < taps; d++)
        sum += k[d] * ((i - d >= 0 ? p[i - d] : 0) + (i + d < length ? p[i + d] : 0));
    return sum;
}

/* These three free their input. */

static plain_plane blur_rows(plain_plane in, double sigma, double accuracy)
{
    const plain_plane kernel = gaussian_kernel(sigma, accuracy, in.width);
    const plain_plane out = new_plain_plane(in.width, in.height);
    for (int y = 0; y < in.height; y++) {
        for (int x = 0; x < in.width; x++)
            *plain_at(out, x, y) = blurred_at(plain_at(in, 0, y), in.width, x, kernel);
    }
    free(kernel.samples);
    free(in.samples);
    return out;
}

static plain_plane shrink_rows(plain_plane in, int r)
{
    const plain_plane out = new_plain_plane((in.width + r - 1) / r + 6, in.height);
    const int middle = 3 * r / 2;
    for (int y = 0; y < out.height; y++) {
        for (int j = 0; j < out.width; j++) {
            float groups[3] = {0};
            for (int i = 0; i < 3 * r; i++) {
                const double u = fabs((double)(i - middle) / r);
                const double spline =
                    abs(i - middle) <= r / 2 ? 0.75 - u * u : 0.125 + 0.5 * (u - 1) * (u - 2);
                groups[i / r] += *plain_at(in, (j - 3) * r - middle + i, y) * (float)(spline / r);
            }
            *plain_at(out, j, y) = groups[0] + groups[1] + groups[2];
        }
    }
    free(in.samples);
    return out;
}

static plain_plane enlarge_rows(plain_plane in, int r, int width)
{
    const plain_plane out = new_plain_plane(width, in.height);
    for (int y = 0; y < out.height; y++) {
        for (int x = 0; x < width; x++) {
            const int j = (x + r - 1) / r + 3;
            for (int i = 0; i < 4; i++) {
                const double u = fabs((double)((j - 5 + i) * r - x) / r);
                const double spline =
                    u < 1 ? 2.0 / 3 - u * u * (1 - 0.5 * u) : (2 - u) * (2 - u) * (2 - u) / 6;
                *plain_at(out, x, y) += *plain_at(in, j - 2 + i, y) * (float)spline;
            }
        }
    }
    free(in.samples);
    return out;
}

static plain_plane blur_or_scale_rows(plain_plane plane, double sigma, double accuracy)
{
    if (sigma <= 8.5)
        return blur_rows(plane, sigma, accuracy);
    const int width = plane.width, r = (int)fmin(sigma / 4, width);
    const double reduced = sqrt(sigma * sigma / (r * r) - 1.0 / 3 - 1.0 / 4);
    return enlarge_rows(blur_rows(shrink_rows(plane, r), reduced, accuracy), r, width);
}

static plain_plane blur_plane(plain_plane plane, double sigma, double accuracy)
{
    for (int axis = 0; axis < 2; axis++)
        plane = transposed(blur_or_scale_rows(plane, sigma, accuracy));
    return plane;
}

static double accuracy_for(imf_type type)
{
    return type == IMF_U8 ? 0.002 : 0.0002;
}

plain_plane plain_gaussian_rows(plain_plane plane, double sigma, imf_type type)
{
    return sigma > 0 ? blur_or_scale_rows(plane, sigma, accuracy_for(type)) : plane;
}

memory_image *plain_gaussian(const memory_image *in, double sigma)
{
    const imf_image *shape = shape_of(in);
    memory_image *out = new_image(shape->type, shape->width, shape->height, shape->colors);
    const double accuracy = accuracy_for(shape->type);
    for (int z = 0; z < shape->colors; z++)
        store_plain_plane(out, z, blur_plane(read_plain_plane(in, z), sigma, accuracy));
    return out;
}

memory_image *plain_unsharp(const memory_image *in, double sigma, float weight)
{
    const imf_image *shape = shape_of(in);
    memory_image *out = new_image(shape->type, shape->width, shape->height, shape->colors);
    for (int z = 0; z < shape->colors; z++) {
        const plain_plane plane = blur_plane(read_plain_plane(in, z), sigma, 0.01);
        for (int y = 0; y < plane.height; y++) {
            for (int x = 0; x < plane.width; x++) {
                float *v = plain_at(plane, x, y);
                *v = (sample_at(in, x, y, z) - weight * *v) / (1 - weight);
            }
        }
        store_plain_plane(out, z, plane);
    }
    return out;
}
