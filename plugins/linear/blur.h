/* Launches the kernels of a Gaussian blur. */
#ifndef PLUGINS_LINEAR_BLUR_H
#define PLUGINS_LINEAR_BLUR_H

#include "gaussian_weights.h"

#include <imgfilter/plugin.h>

typedef struct blur_planes {
    imf_buffer src, dst;
    imf_rect area; /* at least this much of each plane is blurred */
} blur_planes;

/* `unsharp` is the weight of an unsharp mask, or GAUSSIAN_ONLY_BLUR. */
imf_status blur(const imf_job *job, const blur_planes *planes, gaussian_shape shape, float unsharp);

/* Returns the plan's `work`. */
double blur_work(const imf_job *job, double sigma);

#endif
