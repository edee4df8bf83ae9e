/* A right filter, which meson.build gives various wrong or missing modules. */
#include <imgfilter/kernel.h>
#include <imgfilter/plugin.h>

#ifndef FILTER_NAME
#define FILTER_NAME "negate"
#endif

static imf_status run(const imf_job *job)
{
    return imf_launch(job, "invert", imf_over(job->dst), job->src, job->dst, 0.0f,
                      imf_white(job->in->type));
}

static const imf_filter negate = {.name = FILTER_NAME, .summary = "For tests", .run = run};

IMF_PLUGIN("1", &negate);
