#include <imgfilter/plugin.h>

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    if (job->in->type == IMF_F32)
        plan->range = IMF_RANGE_READ;
    if (job->in->type == IMF_U16) {
        plan->range = IMF_RANGE_RESET;
        plan->selection = IMF_SELECTION_IGNORED; /* as in ImageJ */
    }
    return IMF_OK;
}

static imf_status run(const imf_job *job)
{
    return imf_launch(job, "invert", imf_over(job->dst), job->src, job->dst, (float)job->range_low,
                      (float)job->range_high);
}

static const imf_filter invert = {
    .name = "invert",
    .summary = "Make a negative; float images are mirrored within their display range",
    .category = "Contrast and background",
    .keywords = "negative, negate",
    .imagej = "Edit > Invert",
    .setup = setup,
    .run = run,
};

IMF_PLUGIN("1.0", &invert);
