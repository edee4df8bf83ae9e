/* ImageJ's BackgroundSubtracter. The background is the surface that a ball (ball.c) or a paraboloid
 * (paraboloid.c) sweeps under the image. This file has the parameters, and handles colour. */
#include "../common/arrays.h"
#include "../common/integers.h"
#include "estimate.h"

typedef struct background_params {
    double radius;
    bool light, paraboloid, create, smooth, separate;
} background_params;

static const imf_param params[] = {
    {IMF_FLOAT(background_params, radius), .unit = "px", .min = 0.0001, .max = 2000, .initial = 50,
     .help = "Radius of the ball; at least that of the largest object to keep"},
    {IMF_BOOL(background_params, light), .help = "The objects are darker than the background"},
    {IMF_BOOL(background_params, paraboloid),
     .help = "Slide a paraboloid with the curvature of the ball, on an image that is not shrunk"},
    {IMF_BOOL(background_params, create), .help = "The result is the background itself"},
    {IMF_BOOL(background_params, smooth), .initial = true,
     .help = "Find the background under a 3 x 3 mean of the image, so that noise lowers it less"},
    {IMF_BOOL(background_params, separate),
     .help = "Do 8-bit RGB channel by channel, not by its brightness"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const background_params *p = job->params;
    plan->work *= p->paraboloid ? 60 : ball_work(p->radius);
    if (p->paraboloid)
        plan->bytes_per_sample = 3.0 * sizeof(float) / job->in->colors;
    plan->flags = IMF_PLAN_JOINS_SLICES;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->range = IMF_RANGE_RESET;
    return IMF_OK;
}

static imf_status filter_planes(const imf_job *job, imf_buffer src, imf_buffer dst)
{
    const background_params *p = job->params;
    const surface_use use = {p->light != has_inverting_lut(job->in) ? -1 : 1, p->create};
    const background_plan plan = {p->radius, p->smooth, use};
    return (p->paraboloid ? slide_paraboloid : roll_ball)(job, src, dst, plan);
}

/* Two colours of dst serve as its working space. */
static imf_status filter_brightness(const imf_job *job)
{
    const imf_buffer brightness = every_nth_plane(job->dst, 1, 3);
    const imf_buffer corrected = every_nth_plane(job->dst, 0, 3);
    imf_launch(job, "take_brightness", imf_over(brightness), job->src, brightness);
    filter_planes(job, brightness, corrected);
    return imf_launch(job, "restore_color", imf_over(corrected), job->src, job->dst);
}

static imf_status run(const imf_job *job)
{
    const background_params *p = job->params;
    if (is_rgb8(job->in) && !p->separate)
        return filter_brightness(job);
    return filter_planes(job, job->src, job->dst);
}

static const imf_filter subtract_background = {
    .name = "subtract-background",
    .summary = "Remove a smooth, uneven background with a rolling ball or a sliding paraboloid",
    .category = "Contrast and background",
    .keywords = "background, rolling ball, illumination, shading",
    .imagej = "Process > Subtract Background",
    .description = "The background is the surface that a ball sweeps as it rolls under the image, "
                   "seen as a landscape whose heights are the samples. It becomes black, or white "
                   "with light=true; in a float image it becomes 0 either way.\n\n"
                   "In 8-bit RGB the brightness is corrected, and hue and saturation are kept to 8 "
                   "bits. Other colour images are done channel by channel. A selection is ignored.",
    .example = "radius=50",
    IMF_PARAMS(background_params, params),
    .setup = setup,
    .run = run,
};

IMF_PLUGIN("1.0", &subtract_background);
