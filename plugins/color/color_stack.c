/* ImageJ's ImageConverter to RGB, HSB and Lab stacks. */
#include "../common/copying.h"
#include "../common/image_types.h"
#include "filters.h"
#include "luts.h"
#include "three_channels.h"

enum { SPACE_RGB, SPACE_HSB, SPACE_LAB };

typedef struct color_stack_params {
    int32_t space;
} color_stack_params;

static const imf_param params[] = {
    {IMF_CHOICE(color_stack_params, space), .choices = "rgb|hsb|lab",
     .help = "rgb keeps the samples; hsb gives hue, saturation and brightness from 0 to 255; lab "
             "gives CIE L*a*b* of sRGB as floats"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const int space = ((const color_stack_params *)job->params)->space;
    if (space != SPACE_RGB && job->in->type != IMF_U8)
        return imf_fail(job, IMF_ERR_USAGE,
                        "this space is defined for rgb8, not %s; add 'convert type=rgb8' before it",
                        type_name(job->in));
    plan_three_channels(plan);
    if (space == SPACE_RGB) {
        plan->work *= 0.1;
        return plan_luts(job, plan->out, (const int[]){0, 1, 2}, 3);
    }
    if (space == SPACE_LAB) {
        plan->out->type = IMF_F32;
        plan->work *= 2;
    }
    return IMF_OK;
}

static imf_status convert_to_lab(const imf_job *job)
{
    const imf_buffer linear = imf_alloc_array(job, IMF_F64, 256);
    imf_launch(job, "linear_light", imf_over(linear), linear);
    return imf_launch(job, "to_lab", over_pixels(job->src), job->src, job->dst, linear);
}

static imf_status run(const imf_job *job)
{
    switch (((const color_stack_params *)job->params)->space) {
    case SPACE_HSB:
        return imf_launch(job, "to_hsb", over_pixels(job->src), job->src, job->dst);
    case SPACE_LAB:
        return convert_to_lab(job);
    default:
        return copy_whole_rows(job, job->dst, job->src);
    }
}

const imf_filter color_stack_filter = {
    .name = "color-stack",
    .summary = "Turn a colour image into three gray channels: RGB, HSB or Lab",
    .category = "Colour and type",
    .keywords = "hue, saturation, hsv, colour space, cielab, split",
    .imagej = "Image > Type > RGB Stack (space=rgb); Image > Type > HSB Stack (space=hsb); Image > "
              "Type > Lab Stack (space=lab)",
    .description = "Follow it with `channel` to keep one of them. Only space=rgb takes 16-bit and "
                   "float colour.",
    .example = "space=hsb",
    .accepts = IMF_RGB,
    IMF_PARAMS(color_stack_params, params),
    .setup = setup,
    .run = run,
};
