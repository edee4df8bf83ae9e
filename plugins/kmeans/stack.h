/* One fit for all the slices of a stack. kernels/kmeans/layers.h has the idea. */
#ifndef PLUGINS_KMEANS_STACK_H
#define PLUGINS_KMEANS_STACK_H

#include "fit.h"

#include "kmeans/layers.h"

/* For setup(). The plan is the same on every device. */
layering plan_layers(const imf_job *job, const model *m, int32_t seed);

/* For scan(): adds the job's slice to the layers, and returns them. */
pixel_source add_to_layers(const imf_job *job, const layering *plan);

/* Makes `m` a saved model of a concluded fit to the layers, with a fixed colour for each cluster.
 */
void save_fit(const fit *f, const layering *plan, model *m);

#endif
