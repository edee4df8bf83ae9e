/* Filters that launch the kernels of test_kernel_header.c. */
#include <imgfilter/window.h>

typedef struct settings {
    int32_t x, y, disc;
    const char *kernel;
} settings;

static const imf_param params[] = {
    {IMF_TEXT(settings, kernel), .flags = IMF_REQUIRED, .help = "Which kernel"},
    {IMF_INT(settings, x), .help = "The rectangle's reach across"},
    {IMF_INT(settings, y), .help = "The rectangle's reach down"},
    {IMF_INT(settings, disc), .help = "The squared radius of a disc to use instead"},
};

static imf_status run_window(const imf_job *job)
{
    const settings *given = job->params;
    const imf_shape shape = given->disc ? imf_disc(given->disc) : imf_rectangle(given->x, given->y);
    return imf_launch_window(job, given->kernel, imf_over_rect(job->selection, job->dst.depth),
                             job->src, shape, job->dst);
}

static imf_status run_functions(const imf_job *job)
{
    return imf_launch(job, "functions", imf_over(job->dst), job->src, job->dst);
}

static const imf_filter window = {.name = "window",
                                  .summary = "Launch a window kernel",
                                  .example = "kernel=fold",
                                  IMF_PARAMS(settings, params),
                                  .run = run_window};
static const imf_filter functions = {.name = "functions",
                                     .summary = "Hash the elementary functions of each sample",
                                     .accepts = IMF_GRAY32,
                                     .run = run_functions};

IMF_PLUGIN("1", &window, &functions);
