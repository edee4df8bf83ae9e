/* ImageJ's ImageProcessor.translate. A shift by whole pixels is a copy, and any other reads the
 * source between its pixels. */
#include "../common/arrays.h"
#include "../common/painting.h"
#include "mapping.h"

typedef struct shift_params {
    double x, y;
    int32_t interpolation;
} shift_params;

#define SHIFT .unit = "px", .min = -MAX_SIDE, .max = MAX_SIDE, .initial = 15

static const imf_param params[] = {
    {IMF_FLOAT(shift_params, x), SHIFT, .help = "To the right"},
    {IMF_FLOAT(shift_params, y), SHIFT, .help = "Downward"},
    {IMF_CHOICE(shift_params, interpolation), .choices = "none|bilinear|bicubic",
     .help = "none drops the fraction of a shift. As in ImageJ, bilinear clears what would come "
             "from the last row or column, even in a shift along the other axis"},
};

static int32_t interpolation_of(const shift_params *p)
{
    return p->x == trunc(p->x) && p->y == trunc(p->y) ? INTERPOLATE_NONE : p->interpolation;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const int32_t interpolation = interpolation_of(job->params);
    plan_mapping(job, plan, interpolation);
    if (interpolation == INTERPOLATE_NONE)
        plan->work *= 0.15;
    return IMF_OK;
}

static imf_status shift_planes(const imf_job *job, imf_buffer src, imf_buffer dst)
{
    const shift_params *p = job->params;
    if (interpolation_of(p) == INTERPOLATE_NONE) {
        place_on_canvas(job, dst, src, (int32_t)p->x, (int32_t)p->y, background_of(job, dst));
        return job_status(job);
    }
    const bool is_bicubic = p->interpolation == INTERPOLATE_BICUBIC;
    const affine_map map = {.cos = 1,
                            .last_x = -p->x,
                            .last_y = -p->y,
                            .start = is_bicubic ? -1 : 0,
                            .end_x = is_bicubic ? src.width : src.width - 1,
                            .end_y = is_bicubic ? src.height : src.height - 1};
    return map_planes(job, map, p->interpolation, src, dst);
}

static imf_status run(const imf_job *job)
{
    return on_weighted_colors(job, shift_planes, interpolation_of(job->params) != INTERPOLATE_NONE);
}

const imf_filter translate_filter = {
    .name = "translate",
    .summary = "Shift the image",
    .category = "Geometry",
    .keywords = "move, offset, align, chromatic shift",
    .imagej = "Image > Transform > Translate",
    .description = "The size stays. Uncovered pixels are 0, or transparent.",
    .example = "x=2.5 y=-4 interpolation=bilinear",
    IMF_PARAMS(shift_params, params),
    .setup = setup,
    .run = run,
};
