/* ImageJ's GaussianBlur and UnsharpMask. The blur is separable, and for a large sigma works on
 * shrunk lines; linear/gaussian.h describes the kernels. */
#include "blur.h"
#include "filters.h"

/* UnsharpMask cuts its curve off sooner than GaussianBlur does, whatever the type. */
static const double UNSHARP_ACCURACY = 0.01;

typedef struct blur_params {
    double sigma, weight;
} blur_params;

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const blur_params *params = job->params;
    plan->work = blur_work(job, params->sigma);
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    return IMF_OK;
}

static imf_status run_gaussian(const imf_job *job)
{
    const blur_params *params = job->params;
    if (params->sigma == 0)
        return imf_copy(job, job->dst, job->src);
    const blur_planes planes = {job->src, job->dst, job->selection};
    return blur(job, &planes, blur_shape(params->sigma, job->in->type), GAUSSIAN_ONLY_BLUR);
}

static imf_status run_unsharp(const imf_job *job)
{
    const blur_params *params = job->params;
    const blur_planes planes = {job->src, job->dst, job->selection};
    return blur(job, &planes, (gaussian_shape){params->sigma, UNSHARP_ACCURACY},
                (float)params->weight);
}

static const imf_param gaussian_params[] = {
    {IMF_FLOAT(blur_params, sigma), .unit = "px", .min = 0, .max = MAX_SIGMA, .initial = 2,
     .help = "Standard deviation of the blur; 0 changes nothing"},
};

const imf_filter gaussian_filter = {
    .name = "gaussian",
    .summary = "Blur with a Gaussian",
    .category = "Smoothing",
    .keywords = "blur, gauss, low-pass, denoise",
    .imagej = "Process > Filters > Gaussian Blur",
    .description = "Beyond the border it sees the nearest pixel. Above a sigma of 8.5 each line is "
                   "shrunk, blurred and enlarged, as in ImageJ, so a larger sigma takes no longer.",
    .example = "sigma=2",
    IMF_PARAMS(blur_params, gaussian_params),
    .setup = setup,
    .run = run_gaussian,
};

static const imf_param unsharp_params[] = {
    {IMF_FLOAT(blur_params, sigma), .unit = "px", .min = 0, .max = MAX_SIGMA, .initial = 1,
     .help = "Standard deviation of the blur that is subtracted"},
    {IMF_FLOAT(blur_params, weight), .min = 0, .max = 0.99, .initial = 0.6,
     .help = "How much of the blur is subtracted; more is sharper"},
};

const imf_filter unsharp_filter = {
    .name = "unsharp",
    .summary = "Sharpen by subtracting a blurred copy",
    .category = "Sharpening and edges",
    .keywords = "sharpen, high-pass",
    .imagej = "Process > Filters > Unsharp Mask",
    .description = "Each pixel becomes (pixel - weight * blurred) / (1 - weight).",
    .example = "sigma=2 weight=0.6",
    IMF_PARAMS(blur_params, unsharp_params),
    .setup = setup,
    .run = run_unsharp,
};
