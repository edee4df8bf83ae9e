/* ImageJ's setMinAndMax and resetMinAndMax. Only 8-bit RGB, which has no display range, changes its
 * pixels. */
#include "../common/lookup.h"
#include "composite.h"
#include "filters.h"

typedef struct range_params {
    double min, max;
} range_params;

static const imf_param params[] = {
    {IMF_FLOAT(range_params, min), .flags = IMF_OPTIONAL, .help = "The value shown as black"},
    {IMF_FLOAT(range_params, max), .flags = IMF_OPTIONAL, .help = "The value shown as white"},
};

static imf_status validate(const imf_job *job)
{
    const range_params *p = job->params;
    if (isnan(p->min) != isnan(p->max))
        return imf_fail(job, IMF_ERR_USAGE, "give both min and max, or neither to reset the range");
    if (p->min > p->max)
        return imf_fail(job, IMF_ERR_USAGE, "min=%g is above max=%g", p->min, p->max);
    return IMF_OK;
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const range_params *p = job->params;
    if (isnan(p->min))
        plan->range = IMF_RANGE_RESET;
    if (isnan(p->min) || !is_rgb8(job->in)) {
        plan->output = IMF_OUTPUT_UNCHANGED;
        plan->work = 0;
    } else {
        plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    }
    return IMF_OK;
}

static imf_status stretch_colors(const imf_job *job, double min, double max)
{
    uint8_t table[IMF_LUT_SIZE];
    for (int v = 0; v < IMF_LUT_SIZE; v++)
        table[v] = (uint8_t)imf_clamp(imf_trunc(256 * (v - trunc(min)) / (max - min)), 0, 255);
    return look_up_bytes(job, job->src, job->dst, table);
}

static imf_status run(const imf_job *job)
{
    const range_params *p = job->params;
    if (isnan(p->min))
        return IMF_OK;
    if (is_rgb8(job->in))
        return stretch_colors(job, p->min, p->max);
    const imf_range range = range_of_values(job->in, p->min, p->max);
    return imf_set_range(job, range.low, range.high);
}

const imf_filter display_range_filter = {
    .name = "display-range",
    .summary = "Set the values that are shown as black and as white",
    .category = "Contrast and background",
    .keywords = "brightness, contrast, levels, window, setMinAndMax, resetMinAndMax",
    .imagej = "Image > Adjust > Brightness/Contrast",
    .description =
        "No sample changes: the range is for later steps, such as convert, apply-lut and "
        "stack-to-rgb, and a TIFF keeps it. With no parameters it is reset to the "
        "image's extremes, or 0 to 255 for 8 bits. As in ImageJ, 8-bit RGB has no "
        "display range, so its pixels are stretched instead.",
    .example = "min=20 max=200",
    IMF_PARAMS(range_params, params),
    .validate = validate,
    .setup = setup,
    .run = run,
};
