/* ImageJ's Concatenator. Slices of one size are passed on with no copy, and others are centred on a
 * canvas that holds both. */
#include "../common/arrays.h"
#include "../common/calibration.h"
#include "../common/image_types.h"
#include "../common/painting.h"
#include "filters.h"

typedef struct concatenate_params {
    const imf_image *with;
    bool frames;
} concatenate_params;

static const imf_param params[] = {
    {IMF_IMAGE(concatenate_params, with), .flags = IMF_REQUIRED | IMF_ANY_SIZE,
     .help = "The image to append, of the same type"},
    {IMF_BOOL(concatenate_params, frames),
     .help = "Append it as later time points; both must then have as many slices"},
};

static bool joins_frames(const concatenate_params *p, const imf_image *in)
{
    const bool are_volumes = in->depth > 1 && in->frames == 1 && p->with->frames == 1;
    return p->frames || (in->channels > 1 && !are_volumes);
}

/* Files round a pixel's size, each in its own way. */
static bool differ_in_scale(const imf_image *a, const imf_image *b)
{
    const double tolerance = 1e-4;
    return a->unit && b->unit &&
           (!is_same_unit(a->unit, b->unit) ||
            fabs(a->pixel_width / b->pixel_width - 1) > tolerance ||
            fabs(a->pixel_height / b->pixel_height - 1) > tolerance);
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const concatenate_params *p = job->params;
    const imf_image *in = job->in, *with = p->with;
    imf_image *out = plan->out;
    const int64_t total = (int64_t)imf_slice_count(in) + imf_slice_count(with);
    if (with->channels != in->channels)
        return imf_fail(job, IMF_ERR_USAGE,
                        "with= has channels=%d, but the image at this step has %d", with->channels,
                        in->channels);
    if (joins_frames(p, in) && with->depth != in->depth)
        return imf_fail(job, IMF_ERR_USAGE,
                        "with= has slices=%d, but the image at this step has %d, so they cannot be "
                        "joined as frames",
                        with->depth, in->depth);
    if (total > INT32_MAX)
        return imf_fail(job, IMF_ERR_USAGE, "the result may have %d slices at most", INT32_MAX);

    out->frames = joins_frames(p, in) ? in->frames + with->frames : 1;
    out->depth = (int32_t)total / out->channels / out->frames;
    out->width = imf_max(in->width, with->width);
    out->height = imf_max(in->height, with->height);
    if (differ_in_scale(in, with))
        remove_scale(out);
    if (with->width == in->width && with->height == in->height)
        plan->flags = IMF_PLAN_REARRANGES;
    else
        plan->whole_stack = true;
    plan->work *= 0.2;
    return check_same_type(job, with, "with");
}

static imf_slices needs(const imf_job *job, const imf_image *image, int32_t slice)
{
    const int32_t index = image == job->in ? slice : slice - imf_slice_count(job->in);
    return (imf_slices){index, 1, index >= 0 && index < imf_slice_count(image)};
}

static imf_status run(const imf_job *job)
{
    const concatenate_params *p = job->params;
    const imf_image *image = job->slice < imf_slice_count(job->in) ? job->in : p->with;
    imf_buffer src = {0};
    imf_fetch(job, image, needs(job, image, job->slice).first, &src, NULL);
    place_on_canvas(job, job->dst, src, (job->dst.width - src.width) / 2,
                    (job->dst.height - src.height) / 2, sample_of_value(image, 0));
    return job_status(job);
}

const imf_filter concatenate_filter = {
    .name = "concatenate",
    .summary = "Append the slices of a second image",
    .category = "Stacks",
    .keywords = "join, append, stack",
    .imagej = "Image > Stacks > Tools > Concatenate; Image > Stacks > Images to Stack",
    .description = "With one channel, all planes become slices. Images with several channels need "
                   "as many each, and are joined as frames, unless the first has depth and neither "
                   "has frames. Images of different sizes are centred on 0. The calibration is the "
                   "first's, but there is none if the two have different pixel sizes.",
    .example = "with=@input",
    IMF_PARAMS(concatenate_params, params),
    .setup = setup,
    .run = run,
    .needs = needs,
};
