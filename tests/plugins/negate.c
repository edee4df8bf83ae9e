/* A right filter, which meson.build gives various wrong or missing modules. */
#include <imgfilter/plugin.h>

#ifndef FILTER_NAME
#define FILTER_NAME "negate"
#endif

static imf_status run(const imf_job *job)
{
    return imf_launch(job, "invert", imf_over(job->dst), job->src, job->dst, 0.0f, 1.0f);
}

static const imf_filter negate = {.name = FILTER_NAME, .summary = "For tests", .run = run};

IMF_PLUGIN("1", &negate);
