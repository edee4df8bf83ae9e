/* ImageJ's LutApplier: a table stretches the display range over the whole type. */
#include "../common/lookup.h"
#include "filters.h"

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->out->values = NULL;
    plan->range = IMF_RANGE_READ;
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    return IMF_OK;
}

static imf_status run(const imf_job *job)
{
    const int levels = value_count(job->in->type);
    imf_set_range(job, 0, levels - 1);
    return stretch_integers(job, job->src, job->dst, floor(job->range_low + 0.5),
                            floor(job->range_high + 0.5), levels);
}

const imf_filter apply_lut_filter = {
    .name = "apply-lut",
    .summary = "Stretch the samples so that the display range fills the type",
    .category = "Contrast and background",
    .keywords = "contrast, stretch, levels",
    .imagej = "Image > Lookup Tables > Apply LUT",
    .description = "It follows display-range or enhance-contrast, and writes what they chose into "
                   "the pixels. Despite ImageJ's name for it, it adds no colour: stack-to-rgb does "
                   "that. An intensity calibration is dropped.",
    .accepts = IMF_GRAY8 | IMF_GRAY16 | IMF_RGB16,
    .setup = setup,
    .run = run,
};
