/* enlarge, as in ImageJ's RoiEnlarger: a threshold on the 8-bit distance map of the background, or
 * for a negative distance on that of the objects. */
#include "distances.h"
#include "filters.h"

typedef struct enlarge_params {
    int32_t distance;
} enlarge_params;

static const imf_param params[] = {
    {IMF_INT(enlarge_params, distance), .flags = IMF_REQUIRED, .min = -254, .max = 254,
     .unit = "px", .help = "How far the objects grow; they shrink if it is negative"},
};

static imf_status grow(const imf_job *job, int distance)
{
    const imf_buffer background = alloc_mask(job);
    imf_launch(job, "invert_mask", imf_over(background), job->src, background);
    const imf_buffer squares = squared_distances(job, background);
    return imf_launch(job, "compare_distances", imf_over(job->dst), squares, 0, distance, 255,
                      job->dst);
}

/* The mask is given a margin of background, so that objects also shrink from the image's border. */
static imf_status shrink(const imf_job *job, int distance)
{
    const int width = job->in->width, height = job->in->height;
    const imf_buffer padded = imf_alloc(job, IMF_U8, width + 2, height + 2, job->src.depth);
    imf_fill(job, padded, 0);
    imf_copy(job, imf_crop(padded, (imf_rect){1, 1, width, height}), job->src);
    const imf_buffer squares = squared_distances(job, padded);
    return imf_launch(job, "compare_distances", imf_over(job->dst), squares, 1, distance, 0,
                      job->dst);
}

static imf_status setup(const imf_job *job, imf_plan *plan)
{
    plan->output = IMF_OUTPUT_MASK;
    plan->flags = IMF_PLAN_PLANE_BY_PLANE;
    plan->selection = IMF_SELECTION_IGNORED;
    plan->work *= distance_work(job);
    plan->bytes_per_sample = 1 + sizeof(uint32_t);
    /* The margin and the distance map's own frame make two pixels on each side. */
    if (((int64_t)job->in->width + 4) * ((int64_t)job->in->height + 4) <= INT32_MAX)
        return IMF_OK;
    return imf_fail(job, IMF_ERR_USAGE, "%d x %d pixels are too many; add a crop or resize step",
                    job->in->width, job->in->height);
}

static imf_status run(const imf_job *job)
{
    const enlarge_params *p = job->params;
    if (p->distance < 0)
        return shrink(job, -p->distance);
    return grow(job, p->distance);
}

const imf_filter enlarge_filter = {
    .name = "enlarge",
    .summary = "Grow or shrink a mask's objects by a distance",
    .category = "Masks",
    .keywords = "grow, shrink, expand, band, buffer",
    .imagej = "Edit > Selection > Enlarge",
    .description = "Objects that meet become one; expand-labels keeps them apart. Beyond the image "
                   "lies background. For the added band alone, follow it with "
                   "'calculate op=xor with=@input'.",
    .example = "distance=3",
    .accepts = IMF_MASK,
    IMF_PARAMS(enlarge_params, params),
    .setup = setup,
    .run = run,
};
