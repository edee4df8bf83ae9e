/* A neighbourhood filter, with shared memory on the GPU and a body of its own on the CPU. */
#include "box.h"

#include <imgfilter/plugin.h>

typedef struct settings {
    int32_t radius;
} settings;

static const imf_param params[] = {
    {IMF_INT(settings, radius), .unit = "px", .min = 0, .max = MAX_RADIUS, .initial = 1,
     .help = "How far the square reaches from its centre"},
};

/* A rough cost helps the host decide whether starting a GPU pays. */
static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const settings *given = job->params;
    plan->work *= 4 * given->radius + 2;
    return IMF_OK;
}

/* Only the selection's bounds are computed: the host fills in the rest. */
static imf_status run(const imf_job *job)
{
    const settings *given = job->params;
    imf_extent extent = imf_over_rect(job->selection, job->dst.depth);
    extent.scratch_bytes = ((int64_t)job->selection.width + 2 * given->radius) * sizeof(float);
    return imf_launch(job, "box", extent, job->src, job->dst, given->radius);
}

static const imf_filter filter = {
    .name = "box",
    .summary = "Average each pixel's square neighbourhood",
    .example = "radius=3",
    IMF_PARAMS(settings, params),
    .setup = setup,
    .run = run,
};

IMF_PLUGIN("1.0", &filter);
