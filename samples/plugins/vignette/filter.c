/* Wraps an existing CUDA kernel unchanged. It has no CPU body, so the filter needs a GPU. */
#include <imgfilter/plugin.h>

IMF_PLAIN_KERNEL(vignette, (const float *, in), (float *, out), (int, width), (int, height),
                 (float, strength));

typedef struct settings {
    float strength;
} settings;

static const imf_param params[] = {
    {IMF_FLOAT(settings, strength), .min = 0, .max = 1, .initial = 0.5,
     .help = "How much darker the corners become"},
};

/* The kernel expects floats with no padding between rows, so the host converts to that and back. */
static imf_status setup(const imf_job *job, imf_plan *plan)
{
    (void)job;
    plan->as_float = true;
    plan->layout = IMF_LAYOUT_DENSE;
    return IMF_OK;
}

/* The host chooses a block, and a grid that covers the extent. */
static imf_status run(const imf_job *job)
{
    const settings *given = job->params;
    imf_status status = IMF_OK;
    for (int32_t z = 0; z < job->dst.depth; z++) {
        const imf_buffer in = imf_plane(job->src, z), out = imf_plane(job->dst, z);
        status = imf_launch(job, "vignette", imf_over(out), in, out, out.width, out.height,
                            given->strength);
    }
    return status;
}

static const imf_filter filter = {
    .name = "vignette",
    .summary = "Darken toward the corners",
    IMF_PARAMS(settings, params),
    .setup = setup,
    .run = run,
};

IMF_PLUGIN("1.0", &filter);
