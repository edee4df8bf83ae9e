/* ImageJ's Resizer. This file chooses the size, and resizing.c makes the pixels. */
#include "filters.h"
#include "resizing.h"

enum { FIT_STRETCH, FIT_INSIDE, FIT_COVER };

typedef struct resize_params {
    int32_t width, height; /* 0 if left out */
    int32_t interpolation;
    bool average;
    int32_t fit;
} resize_params;

static const imf_param params[] = {
    {IMF_INT(resize_params, width), OPTIONAL_SIDE, .help = "Left out, it keeps the aspect ratio"},
    {IMF_INT(resize_params, height), OPTIONAL_SIDE, .help = "Left out, it keeps the aspect ratio"},
    {IMF_CHOICE(resize_params, interpolation), INTERPOLATION, .initial = INTERPOLATE_BILINEAR},
    {IMF_BOOL(resize_params, average), AVERAGE},
    {IMF_CHOICE(resize_params, fit), .choices = "stretch|inside|cover",
     .help = "stretch makes exactly that size. inside keeps the aspect ratio within it, and never "
             "enlarges. cover keeps the aspect ratio and fills it, cut at the centre"},
};

static imf_status validate(const imf_job *job)
{
    const resize_params *p = job->params;
    if (!p->width && !p->height)
        return imf_fail(job, IMF_ERR_USAGE, "give a width, a height or both");
    if (p->fit == FIT_COVER && (!p->width || !p->height))
        return imf_fail(job, IMF_ERR_USAGE, "fit=cover needs both a width and a height");
    return IMF_OK;
}

/* The size of a side when the other side goes from `before` to `after`. */
static double in_proportion(int side, int before, int after)
{
    return fmax(1, round((double)side * after / before));
}

/* Returns the largest rectangle at the centre of `area` that has the shape of the box. */
static imf_rect centre_part(imf_rect area, int box_width, int box_height)
{
    const int width = (int)fmin(area.width, in_proportion(box_width, box_height, area.height));
    const int height = (int)fmin(area.height, in_proportion(box_height, box_width, area.width));
    return (imf_rect){area.x + (area.width - width) / 2, area.y + (area.height - height) / 2, width,
                      height};
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const resize_params *p = job->params;
    const imf_rect source =
        p->fit == FIT_COVER ? centre_part(job->selection, p->width, p->height) : job->selection;
    int box_width = p->width, box_height = p->height;
    if (p->fit == FIT_INSIDE) {
        box_width = box_width ? imf_min(box_width, source.width) : source.width;
        box_height = box_height ? imf_min(box_height, source.height) : source.height;
        if ((int64_t)box_width * source.height <= (int64_t)box_height * source.width)
            box_height = 0;
        else
            box_width = 0;
    }
    const double width =
        box_width ? box_width : in_proportion(source.width, source.height, box_height);
    const double height =
        box_height ? box_height : in_proportion(source.height, source.width, box_width);
    move_origin(plan->out, -source.x, -source.y);
    scale_pixel_size(plan->out, source.width / width, source.height / height);
    return plan_resize(job, plan, (resize_method){source, p->interpolation, p->average}, width,
                       height);
}

const imf_filter resize_filter = {
    .name = "resize",
    .summary = "Scale the image to a width, a height or both",
    .category = "Geometry",
    .keywords = "resample, shrink, enlarge, thumbnail, downsample, zoom",
    .imagej = "Image > Adjust > Size",
    .description = "With a selection, its bounding rectangle is what is "
                   "scaled. The calibration and the dpi are scaled too, so lengths stay what they "
                   "were. Colours are weighted by their alpha. For "
                   "a mask or labels, interpolation=none average=false makes no new values.",
    .example = "width=800",
    .state_size = sizeof(resize_method),
    IMF_PARAMS(resize_params, params),
    .validate = validate,
    .setup = setup,
    .run = run_resize,
};
