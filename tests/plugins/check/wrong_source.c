/* Its kernel compiles for the CPU, but not under NVRTC. */
#include <imgfilter/plugin.h>

static imf_status run(const imf_job *job)
{
    return imf_launch(job, "copy", imf_over(job->dst), job->src, job->dst);
}

static const imf_filter filter = {.name = "wrong-source", .accepts = IMF_GRAY8, .run = run};

IMF_PLUGIN("1", &filter);
