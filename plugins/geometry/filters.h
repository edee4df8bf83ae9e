#ifndef PLUGINS_GEOMETRY_FILTERS_H
#define PLUGINS_GEOMETRY_FILTERS_H

#include <imgfilter/plugin.h>

extern const imf_filter resize_filter, crop_filter, flip_filter, rotate_filter;

/* Makes `dst` from `src`, which are a slice's colours or its alpha. */
typedef imf_status planes_fn(const imf_job *job, imf_buffer src, imf_buffer dst);

static inline imf_status on_colors_and_alpha(const imf_job *job, planes_fn *make)
{
    const imf_status status = make(job, job->src, job->dst);
    if (status != IMF_OK || !job->dst_alpha.data)
        return status;
    return make(job, job->src_alpha, job->dst_alpha);
}

/* ImageJ takes an origin of (0, 0) for none, and never moves it. */
static inline bool has_origin(const imf_image *image)
{
    return image->origin_x != 0 || image->origin_y != 0;
}

#endif
