/* ImageJ's ZProjector and GroupedZProjector. Slices are folded into a running result;
 * projections.c has the methods, and this file the output's shape and type. */
#include "filters.h"
#include "projections.h"

#include "../common/find_extremes.h"
#include "../common/series.h"
#include "common/samples.h"

typedef struct project_params {
    int32_t method;
    int32_t group; /* 0 if left out */
} project_params;

static const imf_param params[] = {
    {IMF_CHOICE(project_params, method), .flags = IMF_REQUIRED,
     .choices = "max|min|mean|sum|std|median", .help = "What to keep of each pixel's values"},
    {IMF_INT(project_params, group), .flags = IMF_OPTIONAL, .min = 1, .max = INT32_MAX,
     .help = "Project each run of this many slices, which must divide their count; left out, all"},
};

typedef struct method {
    projection_fn *project;
    bool gives_floats;
    double nanoseconds; /* for a sample of one slice */
} method;

/* In the order of the choices. */
static const method methods[] = {
    {project_greatest, false, 0.2}, {project_least, false, 0.2},    {project_mean, false, 0.4},
    {project_sum, true, 0.4},       {project_deviation, true, 1.5}, {project_median, true, 2},
};

static const method *method_of(const imf_job *job)
{
    return &methods[((const project_params *)job->params)->method];
}

static bool is_median(const method *m)
{
    return m->project == project_median;
}

static int32_t group_size(const imf_job *job)
{
    const int32_t group = ((const project_params *)job->params)->group;
    return group ? group : series_length(job->in);
}

static imf_slices needs(const imf_job *job, const imf_image *image, int32_t slice)
{
    return series_group(image, group_size(job), slice);
}

static imf_type projected_type(const imf_image *in, const method *m)
{
    const bool stays_8_bit = in->type == IMF_U8 && (in->colors > 1 || is_median(m));
    return m->gives_floats && !stays_8_bit ? IMF_F32 : in->type;
}

/* Whether the result is floats that go back to 8-bit RGB by their extremes. */
static bool is_stretched(const imf_job *job)
{
    const method *m = method_of(job);
    return m->gives_floats && !is_median(m) && projected_type(job->in, m) == IMF_U8;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const method *m = method_of(job);
    const imf_image *in = job->in;
    imf_image *out = plan->out;
    if (imf_slice_count(in) == 1)
        return imf_fail(job, IMF_ERR_USAGE, "the image has only one slice; leave this step out");
    if (series_length(in) % group_size(job) != 0)
        return imf_fail(job, IMF_ERR_USAGE,
                        "group=%d does not divide the %d slices; drop the rest with substack",
                        group_size(job), series_length(in));

    plan_series_groups(out, group_size(job));
    out->type = projected_type(in, m);
    plan->whole_stack = true;
    if (!is_stretched(job))
        plan->flags = IMF_PLAN_JOINS_SLICES;
    plan->selection = IMF_SELECTION_IGNORED;
    /* In ImageJ, this one result keeps the first slice's display range. */
    if (!(is_median(m) && in->type == IMF_F32 && imf_slice_count(out) == 1))
        plan->range = IMF_RANGE_RESET;
    plan->work *= m->nanoseconds * group_size(job);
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
    const method *m = method_of(job);
    const imf_buffer dst = job->dst;
    const bool needs_converting = m->gives_floats && dst.type != IMF_F32;
    const imf_buffer projected =
        needs_converting ? imf_alloc(job, IMF_F32, dst.width, dst.height, dst.depth) : dst;
    m->project(job, group_size(job), projected);
    if (!needs_converting)
        return IMF_OK;
    if (is_stretched(job))
        return stretch_to_rgb(job, projected);
    return imf_launch(job, "round_quotient", imf_over(dst), projected, dst, 1.0f);
}

const imf_filter z_project_filter = {
    .name = "z-project",
    .summary = "Make one slice out of a stack",
    .category = "Stacks",
    .keywords = "projection, max projection, maximum projection, mip, flatten",
    .imagej = "Image > Stacks > Z Project; Image > Stacks > Tools > Grouped Z Project (group=N)",
    .description =
        "A hyperstack is projected along its depth, or along its frames if it has no depth, and "
        "keeps its other dimensions. sum and std give floats, as does the median of 16 bits; "
        "8-bit RGB stays RGB. Alpha is dropped.\n\n"
        "Slices are taken a few at a time, so memory does not grow with the stack. Only the median "
        "holds more: 128 MB, or an eighth of the slices it projects if that is larger. It reads "
        "them, and repeats the steps before it, up to eight times.",
    .example = "method=max",
    IMF_PARAMS(project_params, params),
    .setup = setup,
    .run = run,
    .needs = needs,
};
