/* The moments of one very large object, on all the host's threads. */
#ifndef PLUGINS_PARTICLES_LARGE_MOMENTS_H
#define PLUGINS_PARTICLES_LARGE_MOMENTS_H

#include "particles/walks.h"

#include <imgfilter/plugin.h>

/* sum_large_moments does about this many times the work of sum_moments. */
enum { LARGE_MOMENTS_WORK = 3 };

/* Gives what sum_moments does, to the bit. The runs and the image are in host memory. */
value_moments sum_large_moments(const imf_job *job, const pixel_run *runs, const shape_sums *shape,
                                imf_src image, float zero);

#endif
