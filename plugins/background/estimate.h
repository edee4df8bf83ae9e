/* The two ways to estimate a background. Each fills dst with the background, or with the image
 * less it. */
#ifndef PLUGINS_BACKGROUND_ESTIMATE_H
#define PLUGINS_BACKGROUND_ESTIMATE_H

#include "background/surface.h"

#include <imgfilter/plugin.h>

typedef struct background_plan {
    double radius;
    bool smooths;
    surface_use use;
} background_plan;

imf_status roll_ball(const imf_job *job, imf_buffer src, imf_buffer dst, background_plan plan);
imf_status slide_paraboloid(const imf_job *job, imf_buffer src, imf_buffer dst,
                            background_plan plan);

/* Nanoseconds for each sample, on one core. */
double ball_work(double radius);

#endif
