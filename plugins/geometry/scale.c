/* ImageJ's Scaler, into a new window: resize, with the size given by factors. */
#include "filters.h"
#include "resizing.h"

typedef struct scale_params {
    double x, y;
    int32_t interpolation;
    bool average;
} scale_params;

static const imf_param params[] = {
    {IMF_FLOAT(scale_params, x), .min = 1e-6, .max = 1e6, .initial = 0.5,
     .help = "The factor for the width"},
    {IMF_FLOAT(scale_params, y), .flags = IMF_OPTIONAL, .min = 1e-6, .max = 1e6,
     .help = "The factor for the height; left out, it is x"},
    {IMF_CHOICE(scale_params, interpolation), INTERPOLATION, .initial = INTERPOLATE_BILINEAR},
    {IMF_BOOL(scale_params, average), AVERAGE},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const scale_params *p = job->params;
    const imf_rect source = job->selection;
    const double y = isnan(p->y) ? p->x : p->y;
    move_origin(plan->out, -source.x, -source.y);
    scale_pixel_size(plan->out, 1 / p->x, 1 / y);
    return plan_resize(job, plan, (resize_method){source, p->interpolation, p->average},
                       floor(source.width * p->x + 0.5), floor(source.height * y + 0.5));
}

const imf_filter scale_filter = {
    .name = "scale",
    .summary = "Scale the image by a factor",
    .category = "Geometry",
    .keywords = "resample, shrink, enlarge, downsample, zoom, halve",
    .imagej = "Image > Scale",
    .description = "It is resize, to the rounded size. As in ImageJ, the pixel size is divided by "
                   "the factor itself, so the image's whole length may change by half a new pixel; "
                   "resize keeps it exactly.",
    .example = "x=0.6",
    .state_size = sizeof(resize_method),
    IMF_PARAMS(scale_params, params),
    .setup = setup,
    .run = run_resize,
};
