#include "filters.h"
#include "projections.h"

#include "extremes/find_extremes.h"
#include "point/samples.h"

enum { MAX, MIN, MEAN, SUM, STD, MEDIAN };

typedef struct project_params {
    int32_t method;
} project_params;

static const imf_param params[] = {
    {IMF_CHOICE(project_params, method), .flags = IMF_REQUIRED,
     .choices = "max|min|mean|sum|std|median", .help = "What to keep of each pixel's values"},
};

static bool is_hyperstack(const imf_image *image)
{
    return (image->channels > 1) + (image->depth > 1) + (image->frames > 1) > 1;
}

/* The slices that become slice `index` of the output. */
static slice_series series_for(const imf_image *in, int index)
{
    if (!is_hyperstack(in))
        return (slice_series){0, 1, imf_slice_count(in)};
    const int count = in->depth > 1 ? in->depth : in->frames;
    const int channel = index % in->channels, frame = index / in->channels;
    return (slice_series){channel + frame * in->channels * count, in->channels, count};
}

static imf_type projected_type(const imf_image *in, int method)
{
    const bool stays_8_bit = in->type == IMF_U8 && (in->colors > 1 || method == MEDIAN);
    return method <= MEAN || stays_8_bit ? in->type : IMF_F32;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const int method = ((const project_params *)job->params)->method;
    const imf_image *in = job->in;
    imf_image *out = plan->out;
    if (imf_slice_count(in) == 1)
        return imf_fail(job, IMF_ERR_USAGE, "the image has only one slice; leave this step out");

    out->channels = is_hyperstack(in) ? in->channels : 1;
    out->frames = is_hyperstack(in) && in->depth > 1 ? in->frames : 1;
    out->depth = 1;
    out->type = projected_type(in, method);
    plan->whole_stack = true;
    plan->selection = IMF_SELECTION_IGNORED;
    /* In ImageJ, this one result keeps the first slice's display range. */
    if (!(method == MEDIAN && in->type == IMF_F32 && imf_slice_count(out) == 1))
        plan->range = IMF_RANGE_RESET;
    static const double nanoseconds[] = {0.2, 0.2, 0.4, 0.4, 1.5, 2};
    plan->work *= nanoseconds[method] * series_for(in, 0).count;
    return IMF_OK;
}

/* ImageJ scales all three colours by the greatest value, and then stretches each by itself. */
static imf_status stretch_to_rgb(const imf_job *job, imf_buffer floats)
{
    sample_range ranges[3];
    float greatest = 0;
    for (int color = 0; color < 3; color++) {
        ranges[color] = find_extremes(job, imf_plane(floats, color));
        greatest = imf_maxf(greatest, ranges[color].high);
    }
    const float factor = 255 / greatest;
    imf_status status = IMF_OK;
    for (int color = 0; color < 3; color++) {
        const imf_buffer dst = imf_plane(job->dst, color);
        const scaling line =
            scaling_to_bytes(IMF_F32, ranges[color].low * factor, ranges[color].high * factor);
        status = imf_launch(job, "product_to_bytes", imf_over(dst), imf_plane(floats, color), dst,
                            factor, line);
    }
    return status;
}

static imf_status run(const imf_job *job)
{
    static projection_fn *const projections[] = {project_greatest,  project_least,
                                                 project_mean,      project_sum,
                                                 project_deviation, project_median};
    const int method = ((const project_params *)job->params)->method;
    const slice_series slices = series_for(job->in, job->slice);
    const imf_buffer dst = job->dst;
    if (method <= MEAN || dst.type == IMF_F32)
        return projections[method](job, slices, dst);

    const imf_buffer floats = imf_alloc(job, IMF_F32, dst.width, dst.height, dst.depth);
    const imf_status status = projections[method](job, slices, floats);
    if (status != IMF_OK)
        return status;
    return method == MEDIAN ? imf_launch(job, "round_quotient", imf_over(dst), floats, dst, 1.0f)
                            : stretch_to_rgb(job, floats);
}

const imf_filter z_project_filter = {
    .name = "z-project",
    .summary = "Make one slice out of a stack",
    .description =
        "A hyperstack is projected along its depth, or along its frames if it has no depth, and "
        "keeps its other dimensions. sum and std give floats, as does the median of 16 bits; "
        "8-bit RGB stays RGB. Alpha is dropped.\n\n"
        "Slices are taken one at a time, so memory does not grow with the stack. Only the median "
        "holds more: 128 MB, or an eighth of the slices it projects if that is larger. It reads "
        "them, and repeats the steps before it, up to eight times.",
    .example = "method=max",
    IMF_PARAMS(project_params, params),
    .setup = setup,
    .run = run,
};
