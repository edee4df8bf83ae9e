/* A filter that reads neighbouring slices, in one file: its kernel, and then its host side. */
#include <imgfilter/kernel.h>
#include <imgfilter/plugin.h>

/* The planes of src are consecutive frames, and plane z of dst lies at plane z + offset of src.
 * src ends short of the reach only where the movie does, so its first or last frame stands in. */
IMF_KERNEL(temporal_median, (imf_src, src), (imf_dst, dst), (int, offset), (int, reach))
{
    const int centre = z + offset;
    float median = IMF_NAN;
    for (int i = centre - reach; i <= centre + reach; i++) {
        const float candidate = imf_get(src, x, y, imf_clamp(i, 0, src.depth - 1));
        int below = 0, above = 0;
        for (int j = centre - reach; j <= centre + reach; j++) {
            const float other = imf_get(src, x, y, imf_clamp(j, 0, src.depth - 1));
            below += other < candidate;
            above += other > candidate;
        }
        if (below <= reach && above <= reach && !imf_is_nan(candidate))
            median = candidate;
    }
    imf_put(dst, x, y, z, median);
}

typedef struct settings {
    int32_t reach;
} settings;

static const imf_param params[] = {
    {IMF_INT(settings, reach), .unit = "frames", .min = 1, .max = 10, .initial = 1,
     .help = "How many frames before and after each one count"},
};

/* The host streams the movie, and makes each frame once however many windows it is in. */
static imf_status setup(const imf_job *job, imf_plan *plan)
{
    const settings *given = job->params;
    if (job->in->depth > 1 && job->in->frames > 1)
        return imf_fail(job, IMF_ERR_USAGE,
                        "it takes one plane for each frame; use z-project first");
    plan->volume = IMF_VOLUME_PARTS;
    plan->reach = given->reach;
    plan->work *= (2 * given->reach + 1) * (2 * given->reach + 1);
    return IMF_OK;
}

static imf_status run(const imf_job *job)
{
    const settings *given = job->params;
    return imf_launch(job, "temporal_median", imf_over(job->dst), job->src, job->dst,
                      job->dst_z - job->src_z, given->reach);
}

static const imf_filter filter = {
    .name = "temporal-median",
    .summary = "Replace each pixel by its median over the nearest frames",
    .example = "reach=2",
    IMF_PARAMS(settings, params),
    .setup = setup,
    .run = run,
};

IMF_PLUGIN("1.0", &filter);
