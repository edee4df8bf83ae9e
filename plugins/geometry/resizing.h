/* Resizes planes, for resize, scale and montage. */
#ifndef PLUGINS_GEOMETRY_RESIZING_H
#define PLUGINS_GEOMETRY_RESIZING_H

#include "geometry/resize.h"

#include <imgfilter/plugin.h>

/* Within the imf_param that sets a resize_method's `average`. */
#define AVERAGE                                                                                    \
    .initial = true, .help = "When shrinking, average all the pixels that each new one covers"

typedef struct resize_method {
    imf_rect source;
    int32_t interpolation;
    bool average;
} resize_method;

imf_status resize_planes(const imf_job *job, const resize_method *method, imf_buffer src,
                         imf_buffer dst);

/* The end of setup(), and run(), for a filter whose state is a resize_method. */
imf_status plan_resize(const imf_job *job, imf_plan *plan, resize_method method, double width,
                       double height);
imf_run_fn run_resize;

#endif
