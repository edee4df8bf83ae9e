/* The weights of ImageJ's Gaussian blur. */
#ifndef PLUGINS_LINEAR_GAUSSIAN_WEIGHTS_H
#define PLUGINS_LINEAR_GAUSSIAN_WEIGHTS_H

#include "linear/gaussian.h"

#define MAX_SIGMA 1e6

/* Above this sigma, lines are shrunk before they are blurred. */
#define GAUSSIAN_MAX_DIRECT_SIGMA 8.5

typedef struct gaussian_shape {
    double sigma;
    double accuracy; /* the curve is cut where it falls to this fraction of its peak */
} gaussian_shape;

/* The shape with which ImageJ blurs samples of a type. */
static inline gaussian_shape blur_shape(double sigma, imf_type type)
{
    return (gaussian_shape){sigma, type == IMF_U8 ? 0.002 : 0.0002};
}

/* One axis of a large sigma. */
typedef struct scaled_axis {
    gaussian_scale scale;
    gaussian_taps taps;
} scaled_axis;

gaussian_taps direct_taps(gaussian_shape shape);

/* Plans the blur of pixels `start` to start + count - 1 of a line of `length`. */
scaled_axis plan_scaled_axis(gaussian_shape shape, int length, int start, int count);

/* Writes gaussian_spline_floats(scale) floats. */
void fill_splines(float *splines, gaussian_scale scale);

#endif
