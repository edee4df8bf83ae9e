#include <imgfilter/plugin.h>

typedef struct settings {
    float amount;
} settings;

static const imf_param params[] = {
    {IMF_FLOAT(settings, amount), .min = 0, .max = 1, .initial = 1,
     .help = "How much of the tint to apply"},
};

/* Sees the input's type and size, and plans the output: here, always in colour. */
static imf_status setup(const imf_job *job, imf_plan *plan)
{
    if (job->in->flags & IMF_IMAGE_SIGNED)
        return imf_fail(job, IMF_ERR_USAGE, "signed samples cannot be tinted");
    plan->out->colors = 3;
    return IMF_OK;
}

/* Makes one slice, on whichever device the host chose. */
static imf_status run(const imf_job *job)
{
    const settings *given = job->params;
    return imf_launch(job, "tint", imf_over(job->dst), job->src, job->dst, given->amount);
}

static const imf_filter filter = {
    .name = "sepia",
    .summary = "Tint like an old photograph",
    .example = "amount=0.8",
    IMF_PARAMS(settings, params),
    .setup = setup,
    .run = run,
};

IMF_PLUGIN("1.0", &filter);
