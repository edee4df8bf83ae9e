/* The gamma of ImageJ's ImageMath. Floats are raised to the power one by one, and an integer image
 * is looked up in a table of the curve. */
#include "../common/lookup.h"
#include "filters.h"

typedef struct gamma_params {
    double gamma;
} gamma_params;

static const imf_param params[] = {
    {IMF_FLOAT(gamma_params, gamma), .min = 0.05, .max = 5, .initial = 0.5,
     .help = "The exponent; below 1 brightens the dark tones, and above 1 darkens them"},
};

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    if (job->in->type == IMF_U16)
        plan->range = IMF_RANGE_READ;
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    plan->work *= job->in->type == IMF_F32 ? 4 : 0.6;
    return IMF_OK;
}

static imf_status run(const imf_job *job)
{
    const double exponent = ((const gamma_params *)job->params)->gamma;
    const imf_type type = job->in->type;
    if (type == IMF_F32)
        return imf_launch(job, "gamma_floats", imf_over(job->dst), job->src, job->dst,
                          (float)exponent);
    if (type == IMF_U8 && job->device != IMF_DEVICE_CPU)
        return imf_launch(job, "gamma_bytes", imf_over(job->dst), job->src, job->dst, exponent);

    const double low = type == IMF_U8 ? 0 : job->range_low;
    const double high = type == IMF_U8 ? 255 : job->range_high;
    const imf_buffer table = alloc_table(job, type);
    imf_launch(job, "gamma_table", imf_over(table), table, exponent, low, high - low,
               zero_sample(job->in));
    return imf_launch(job, "lookup", imf_over(job->dst), job->src, job->dst, table);
}

const imf_filter gamma_filter = {
    .name = "gamma",
    .summary = "Raise each sample to a power",
    .category = "Contrast and background",
    .keywords = "power, brightness",
    .imagej = "Process > Math > Gamma",
    .description = "The curve runs from 0 to 255 in an 8-bit image, and over the display range in "
                   "a 16-bit one. Floats are not scaled, and those below 0 become 0.",
    .example = "gamma=0.5",
    IMF_PARAMS(gamma_params, params),
    .setup = setup,
    .run = run,
};
