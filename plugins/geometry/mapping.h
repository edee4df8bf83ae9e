/* Launches the affine maps of geometry/affine.h, for rotate-by and translate. */
#ifndef PLUGINS_GEOMETRY_MAPPING_H
#define PLUGINS_GEOMETRY_MAPPING_H

#include "../common/integers.h"
#include "filters.h"

#include "geometry/affine.h"

/* Returns the sample for pixels that nothing moves to: the value 0, or transparent. */
static inline float background_of(const imf_job *job, imf_buffer dst)
{
    return dst.data == job->dst.data ? (float)zero_sample(job->in) : 0;
}

static inline void plan_mapping(const imf_job *job, imf_plan *plan, int32_t interpolation)
{
    static const double nanoseconds[] = {
        [INTERPOLATE_NONE] = 1.2, [INTERPOLATE_BILINEAR] = 2.5, [INTERPOLATE_BICUBIC] = 10};
    plan_alpha(job, plan, interpolation != INTERPOLATE_NONE);
    plan->work *= nanoseconds[interpolation];
}

static inline imf_status map_planes(const imf_job *job, affine_map map, int32_t interpolation,
                                    imf_buffer src, imf_buffer dst)
{
    static const char *const kernels[] = {[INTERPOLATE_NONE] = "map_nearest",
                                          [INTERPOLATE_BILINEAR] = "map_bilinear",
                                          [INTERPOLATE_BICUBIC] = "map_bicubic"};
    map.background = background_of(job, dst);
    return imf_launch(job, kernels[interpolation], imf_over(dst), src, dst, map);
}

#endif
