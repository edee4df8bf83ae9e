/* ImageJ's ImageCalculator, and the Blitter classes behind it. One kernel combines integers and
 * clamps them, and another combines floats. */
#include "../common/arrays.h"
#include "../common/image_types.h"
#include "../common/lookup.h"
#include "filters.h"

#include "point/operations.h"

typedef struct calculate_params {
    int32_t op;
    const imf_image *with;
    bool to_float;
} calculate_params;

static const imf_param params[] = {
    {IMF_CHOICE(calculate_params, op), .flags = IMF_REQUIRED, .choices = CALCULATE_CHOICES,
     .help = "What to do with each pair of samples"},
    {IMF_IMAGE(calculate_params, with), .flags = IMF_REQUIRED,
     .help = "The second operand: an image of the same size and type, or @input"},
    {.name = "float", /* no field can have this name */
     .kind = IMF_PARAM_BOOL,
     .offset = offsetof(calculate_params, to_float),
     .size = sizeof(bool),
     .help = "Give a float result, which is neither rounded nor clamped"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const calculate_params *p = job->params;
    if (p->with->type != job->in->type || p->with->colors != job->in->colors)
        return imf_fail(job, IMF_ERR_USAGE,
                        "the image is %s, but with= is %s; add 'convert type=%s' before it",
                        type_name(job->in), type_name(p->with), type_name(p->with));

    if (p->to_float || zero_sample(job->in) || zero_sample(p->with)) {
        plan->out->type = IMF_F32;
        if (is_rgb8(job->in))
            plan->out->colors = 1;
    }
    plan->selection = IMF_SELECTION_IGNORED;
    if (plan->out->type != IMF_U8)
        plan->range = IMF_RANGE_RESET;
    plan->flags = IMF_PLAN_JOINS_SLICES;
    plan->work *= 0.5;
    return IMF_OK;
}

/* Slices of `image` as the floats that `convert type=gray32` would make. */
static imf_buffer values_of(const imf_job *job, const imf_image *image, imf_buffer samples)
{
    const imf_buffer values = imf_alloc(job, IMF_F32, samples.width, samples.height, samples.depth);
    if (image->values)
        look_up_values(job, image, samples, values);
    else
        imf_launch(job, "to_floats", imf_over(values), samples, values, (float)zero_sample(image));
    return values;
}

/* `a` and `b` are planes of the two images, and `b` may be one for all. */
static imf_status combine(const imf_job *job, imf_buffer a, imf_buffer b, imf_buffer dst)
{
    const calculate_params *p = job->params;
    const imf_extent all = imf_over(dst);
    if (dst.type != IMF_F32)
        return imf_launch(job, "calculate_integers", all, a, b, dst, p->op);
    if (job->in->values || p->with->values)
        return imf_launch(job, "calculate_floats", all, values_of(job, job->in, a),
                          values_of(job, p->with, b), dst, p->op, 0.0f, 0.0f);
    return imf_launch(job, "calculate_floats", all, a, b, dst, p->op, (float)zero_sample(job->in),
                      (float)zero_sample(p->with));
}

/* With a single colour image for many slices, the colours go one by one. */
static imf_status combine_slices(const imf_job *job, imf_buffer dst)
{
    const imf_buffer second = fetch_matching(job, ((const calculate_params *)job->params)->with);
    const int32_t step = second.depth == job->src.depth ? 1 : job->in->colors;
    imf_status status = job_status(job);
    for (int32_t color = 0; color < step && status == IMF_OK; color++)
        status = combine(job, every_nth_plane(job->src, color, step),
                         every_nth_plane(second, color, step), every_nth_plane(dst, color, step));
    return status;
}

static imf_status run(const imf_job *job)
{
    const imf_buffer src = job->src;
    if (job->out->colors == job->in->colors)
        return combine_slices(job, job->dst);

    /* Asked for floats from 8-bit RGB, ImageJ calculates in RGB, and then converts to gray. */
    const imf_buffer colors = imf_alloc(job, IMF_U8, src.width, src.height, src.depth);
    combine_slices(job, colors);
    return imf_launch(job, "unrounded_brightness", imf_over(job->dst), colors, job->dst, 0.0f);
}

const imf_filter calculate_filter = {
    .name = "calculate",
    .summary = "Combine two images sample by sample",
    .category = "Arithmetic",
    .keywords = "ratio, combine, arithmetic",
    .imagej = "Process > Image Calculator",
    .description =
        "Integer results are clamped to the type, and dividing by 0 gives its greatest value. As "
        "in ImageJ, signed images always give floats, floats are calculated from the values of an "
        "intensity calibration, and 8-bit RGB with float=true is calculated as RGB and then "
        "converted to gray32.",
    .example = "op=difference with=@input",
    IMF_PARAMS(calculate_params, params),
    .setup = setup,
    .run = run,
};
