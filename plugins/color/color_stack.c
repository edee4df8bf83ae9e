/* ImageJ's ImageConverter to RGB, HSB and Lab stacks. Each channel is computed by itself from the
 * three colours. */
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

typedef struct color_stack_state {
    double linear[256]; /* the light of each sRGB sample, from 0 to 100 */
} color_stack_state;

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const int space = ((const color_stack_params *)job->params)->space;
    if (space != SPACE_RGB && job->in->type != IMF_U8)
        return imf_fail(job, IMF_ERR_USAGE,
                        "this space is defined for rgb8, not %s; add 'convert type=rgb8' before it",
                        type_name(job->in));
    plan_three_channels(plan);
    plan->flags = IMF_PLAN_REENTRANT;
    if (space == SPACE_RGB) {
        plan->work *= 0.1;
        return plan_luts(job, plan->out, (const int[]){0, 1, 2}, 3);
    }
    if (space == SPACE_LAB) {
        color_stack_state *state = job->state;
        for (int sample = 0; sample < 256; sample++) {
            const double c = sample / 255.0;
            state->linear[sample] =
                100 * (c <= 0.04045 ? c / 12.92 : imf_pow((c + 0.055) / 1.055, 2.4));
        }
        plan->out->type = IMF_F32;
        plan->work *= 3;
    }
    return IMF_OK;
}

static imf_status run(const imf_job *job)
{
    const color_stack_state *state = job->state;
    const int channel = job->slice % 3;
    imf_buffer rgb = {0};
    imf_fetch(job, job->in, job->slice / 3, &rgb, NULL);
    switch (((const color_stack_params *)job->params)->space) {
    case SPACE_HSB:
        return imf_launch(job, "hsb_channel", imf_over(job->dst), rgb, job->dst, channel);
    case SPACE_LAB:
        return imf_launch(job, "lab_channel", imf_over(job->dst), rgb, job->dst,
                          imf_upload(job, IMF_F64, state->linear, 256), channel);
    default:
        return imf_copy(job, job->dst, imf_plane(rgb, channel));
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
    .state_size = sizeof(color_stack_state),
    IMF_PARAMS(color_stack_params, params),
    .setup = setup,
    .run = run,
    .needs = needs_for_three_channels,
};
