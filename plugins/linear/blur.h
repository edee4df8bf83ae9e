/* Launches the kernels of a Gaussian blur. */
#ifndef PLUGINS_LINEAR_BLUR_H
#define PLUGINS_LINEAR_BLUR_H

#include "gaussian_weights.h"

#include <imgfilter/plugin.h>

/* Blurs the job's src into its dst, over at least the selection's bounds. `unsharp` is the weight
 * of an unsharp mask, or GAUSSIAN_ONLY_BLUR. */
imf_status blur(const imf_job *job, gaussian_shape shape, float unsharp);

/* Returns the plan's `work`. */
double blur_work(const imf_job *job, double sigma);

#endif
