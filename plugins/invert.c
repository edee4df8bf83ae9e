/* ImageJ's ImageProcessor.invert: each sample is mirrored between a low and a high value. */
#include "common/find_extremes.h"

enum { RANGE_TYPE, RANGE_IMAGE };

typedef struct invert_params {
    int32_t range;
} invert_params;

static const imf_param params[] = {
    {IMF_CHOICE(invert_params, range), .choices = "type|image",
     .help = "A 16-bit image is mirrored within 0 to 65535, or within each slice's extremes as in "
             "Fiji; other types are not affected"},
};

static bool uses_extremes(const imf_job *job)
{
    const invert_params *p = job->params;
    return job->in->type == IMF_U16 && p->range == RANGE_IMAGE;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    if (job->in->type == IMF_F32)
        plan->range = IMF_RANGE_READ;
    if (job->in->type == IMF_U16 && !uses_extremes(job)) {
        plan->range = IMF_RANGE_RESET;
        plan->selection = IMF_SELECTION_IGNORED; /* as in ImageJ */
    }
    plan->flags = uses_extremes(job) ? IMF_PLAN_JOINS_SLICES : IMF_PLAN_PLANE_BY_PLANE;
    plan->work *= 0.3;
    return IMF_OK;
}

static imf_status invert_within_extremes(const imf_job *job)
{
    const imf_buffer keys = alloc_zeroed(job, IMF_U32, 2 * (int64_t)job->src.depth);
    imf_launch(job, "plane_extremes", imf_over(job->src), job->src, keys, 2);
    return imf_launch(job, "invert_within_extremes", imf_over(job->dst), job->src, job->dst, keys,
                      job->in->colors);
}

static imf_status run(const imf_job *job)
{
    if (uses_extremes(job))
        return invert_within_extremes(job);
    sample_range range = {0, imf_white(job->in->type)};
    if (job->in->type == IMF_F32)
        range = (sample_range){(float)job->range_low, (float)job->range_high};
    return imf_launch(job, "invert", imf_over(job->dst), job->src, job->dst, range.low, range.high);
}

static const imf_filter invert = {
    .name = "invert",
    .summary = "Make a negative; float images are mirrored within their display range",
    .category = "Contrast and background",
    .keywords = "negative, negate",
    .imagej = "Edit > Invert",
    IMF_PARAMS(invert_params, params),
    .setup = setup,
    .run = run,
};

IMF_PLUGIN("1.1", &invert);
