/* Tomasi and Manduchi's bilateral filter, on each colour by itself. */
#include <imgfilter/window.h>

typedef struct settings {
    int32_t radius;
    float sigma_space, sigma_value;
} settings;

static const imf_param params[] = {
    {IMF_INT(settings, radius), .unit = "px", .min = 1, .max = 20, .initial = 5,
     .help = "Radius of the disc of neighbours"},
    {IMF_FLOAT(settings, sigma_space), .unit = "px", .min = 0.1, .max = 100, .initial = 3,
     .help = "How far a neighbour may lie and still count"},
    {IMF_FLOAT(settings, sigma_value), .min = 0.001, .max = 65535, .initial = 25,
     .help = "How much a neighbour's value may differ and still count"},
};

/* A neighbour takes about half a nanosecond, which helps the host decide whether a GPU pays. */
static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const settings *given = job->params;
    plan->work *= 1.5 * given->radius * given->radius;
    return IMF_OK;
}

static float falloff(float sigma)
{
    return -0.5f / (sigma * sigma);
}

static imf_status run(const imf_job *job)
{
    const settings *given = job->params;
    return imf_launch_window(job, "bilateral", imf_over_rect(job->selection, job->dst.depth),
                             job->src, imf_disc(given->radius * given->radius), job->dst,
                             falloff(given->sigma_space), falloff(given->sigma_value));
}

static const imf_filter filter = {
    .name = "bilateral",
    .summary = "Smooth, keeping edges",
    .example = "radius=3 sigma-value=40",
    IMF_PARAMS(settings, params),
    .setup = setup,
    .run = run,
};

IMF_PLUGIN("1.0", &filter);
